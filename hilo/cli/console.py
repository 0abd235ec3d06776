"""`hilo ui`."""

import threading
import webbrowser
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from hilo.cli.common import HomeOption
from hilo.cli.output import say
from hilo.home.layout import Home

if TYPE_CHECKING:
    from hilo.web.console.guard import Access


def ui_command(
    port: Annotated[int, typer.Option(min=0, max=65_535, help="Default: any free one.")] = 0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    home: HomeOption = None,
) -> None:
    """Open the console in a browser. It runs on loopback until you press Ctrl-C."""
    from hilo.web.server import serve_console

    def announce(access: "Access") -> None:
        say(access.url(access.token))
        say("That address is the console's key, until you end it with Ctrl-C.", "dim", err=True)
        if not no_browser:
            # In a thread, because opening a text browser blocks until that is closed.
            threading.Thread(target=webbrowser.open, args=(access.url(access.ticket),), daemon=True).start()

    with suppress(KeyboardInterrupt):
        serve_console(Home.open(home), port, announce)
