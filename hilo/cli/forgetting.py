"""`hilo forget`, `unforget` and `purge`."""

import typer

app = typer.Typer()
