"""`hilo backup` and `hilo restore`."""

import typer

app = typer.Typer()
