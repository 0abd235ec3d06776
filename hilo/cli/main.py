"""The `hilo` command."""

import os
import sys
from typing import Annotated

import typer

from hilo.cli import (
    agents,
    backup,
    connect,
    consolidate,
    daemon,
    demo,
    forgetting,
    handovers,
    history,
    identity,
    keys,
    runs,
    scan,
    search,
    session,
    setup,
    sources,
    status,
)
from hilo.cli.common import HomeOption
from hilo.cli.output import say
from hilo.errors import HiloError, UsageError

app = typer.Typer(
    help="Long-term memory for AI agents that their owner can read, trust and undo.",
    epilog="Exit codes: 0 done (warnings included), 1 failed, 2 wrong usage, 3 paused by a token cap or usage limit.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"hilo {version('hilo')}")
        raise typer.Exit


@app.callback()
def _root(
    home: HomeOption = None,
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    if home:
        os.environ["HILO_HOME"] = str(home)


app.command("init")(setup.init_command)
app.command("demo")(demo.demo_command)
app.add_typer(agents.app, name="agent")
app.add_typer(sources.app, name="source")
app.add_typer(connect.app)
app.command("capture")(sources.capture_command)
app.add_typer(setup.config_app, name="config")
app.command("consolidate")(consolidate.consolidate_command)
app.command("backfill")(consolidate.backfill_command)
app.add_typer(runs.app, name="run")
app.command("index")(search.index_command)
app.command("search")(search.search_command)
app.command("read")(search.read_command)
app.command("mcp")(search.mcp_command)
app.command("status")(status.status_command)
app.command("report")(status.report_command)
app.command("usage")(status.usage_command)
app.add_typer(daemon.app, name="daemon")
app.command("doctor")(daemon.doctor_command)
app.add_typer(keys.app, name="key")
app.command("scan")(scan.scan_command)
app.add_typer(session.app)
app.add_typer(handovers.app, name="handover")
app.add_typer(identity.app, name="identity")
app.add_typer(history.app)
app.add_typer(forgetting.app)
app.add_typer(backup.app)


def main(arguments: list[str] | None = None) -> None:
    try:
        app(arguments, prog_name="hilo")
    except HiloError as error:
        _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        _fail(f"{error.strerror or error}{place}. Check the path, its permissions and the disk's free space.", 1)


def _fail(message: str, code: int) -> None:
    say(f"error: {' '.join(message.splitlines())}", "red", err=True)
    sys.exit(code)
