"""`hilo connect` and `hilo disconnect`."""

import typer

app = typer.Typer()
