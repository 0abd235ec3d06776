"""`hilo log`, `diff`, `undo` and `why`."""

import typer

app = typer.Typer()
