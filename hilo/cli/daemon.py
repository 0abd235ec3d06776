"""`hilo daemon` and `hilo doctor`."""

from typing import Annotated

import typer

from hilo.cli.common import HomeOption, JsonOption, command_group
from hilo.cli.output import print_json, say, warn
from hilo.home.layout import Home

app = command_group("Run the daemon, which captures, consolidates, indexes and reports by itself.")
_SYMBOLS = {"ok": ("✓", "green"), "warning": ("!", "yellow"), "failed": ("✗", "red")}


@app.command()
def run(home: HomeOption = None) -> None:
    """Run the daemon in the foreground."""
    from hilo.actions.doctor.service_variables import export_secrets
    from hilo.node import daemon

    opened = Home.open(home)
    export_secrets(opened)
    daemon.run(opened)


@app.command()
def start(home: HomeOption = None, as_json: JsonOption = False) -> None:
    """Start the daemon in the background. Uses its service, if that is installed."""
    from hilo.node import service

    opened = Home.open(home)
    state, started = service.start_daemon(opened, lambda warning: warn([warning]))
    if as_json:
        print_json({"pid": state.pid, "started": started, "log": opened.log_file})
    else:
        say(f"The daemon {'is' if started else 'was already'} running (pid {state.pid}). Log: {opened.log_file}")


@app.command()
def stop(home: HomeOption = None, as_json: JsonOption = False) -> None:
    """Stop the daemon. A batch under way is taken up again at its next start."""
    from hilo.node import control

    stopped = control.stop(Home.open(home))
    if as_json:
        print_json({"stopped": stopped})
    else:
        say("Stopped the daemon." if stopped else "The daemon was not running.")


@app.command()
def install(
    no_start: Annotated[bool, typer.Option("--no-start", help="Only write the service's file.")] = False,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Start the daemon now and at every login. Installs a systemd user unit or a launchd agent."""
    from hilo.node import service

    opened = Home.open(home)
    installed = service.install(opened, start=not no_start)
    if as_json:
        print_json(installed)
        return
    say(f"Wrote {installed.file}.")
    for variable in installed.keys_stored:
        say(f"Stored this terminal's {variable} in {opened.root / 'keys'} for the service.")
    warn(installed.warnings)
    say("The daemon is running. Next: hilo doctor" if installed.running else "The daemon is not running yet.")


@app.command()
def uninstall(home: HomeOption = None, as_json: JsonOption = False) -> None:
    """Stop the daemon and remove its service. Notes and stored keys stay."""
    from hilo.node import service

    removed, warnings = service.uninstall(Home.open(home))
    if as_json:
        print_json({"removed": removed, "warnings": warnings})
    else:
        warn(warnings)
        say(f"Removed {removed}." if removed else "No service is installed for this home.")


def doctor_command(home: HomeOption = None, as_json: JsonOption = False) -> None:
    """Check the whole chain, from inside the daemon if it runs. Spends no tokens. Exits 1 if a check fails."""
    from hilo.actions.doctor.checks import doctor

    diagnosis = doctor(Home.open(home))
    if as_json:
        print_json(diagnosis)
    else:
        say(f"Checked from {'inside the daemon' if diagnosis.inside_daemon else 'this terminal'}.", "dim")
        subject = None
        for check in diagnosis.checks:
            if check.subject != subject:
                say(f"\n{(subject := check.subject)}", "bold")
            symbol, style = _SYMBOLS[check.result]
            say(f"  {symbol} {check.name}: {check.detail}", style)
    if not diagnosis.ok:
        raise typer.Exit(1)
