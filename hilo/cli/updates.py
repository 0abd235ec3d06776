"""`hilo update` and `publish`."""

import shlex
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from hilo.cli.common import HomeOption, JsonOption, YesOption
from hilo.cli.output import print_json, say, warn
from hilo.home.layout import Home


def update_command(
    check: Annotated[bool, typer.Option("--check", help="Only verify the channel, and say what it offers.")] = False,
    self_test: Annotated[bool, typer.Option("--self-test", help="Only run this version's health check.")] = False,
    home: HomeOption = None,
    _yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Install the newest signed release from `update_channel`, if it passes its health check."""
    from hilo.actions.update import install

    opened = Home.open(home)
    if self_test:
        _self_test(opened, as_json)
        return
    for number in (signal.SIGTERM, signal.SIGHUP):
        # Raising SystemExit lets the update put the old version back if the new one is not yet checked.
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    found = install.check(opened) if check else install.update(opened, lambda step: say(step, "dim", err=True))
    if as_json:
        print_json(found)
        return
    warn(found.warnings)
    say(str(found), "green" if found.outcome == "updated" else "")
    next_steps = {
        "no_channel": "Its publisher gives you: hilo config set update_channel=URL update_root=SHA256",
        "available": "Next: hilo update",
        "updated": "A running daemon restarts by itself. Restart open sessions to give them the new tools.",
    }
    if found.outcome in next_steps:
        say(next_steps[found.outcome], "dim")


def publish_command(
    folder: Path,
    wheels: Annotated[list[Path], typer.Argument(metavar="WHEEL", help="Hilo's, and libraries' that users lack.")],
    keys: Annotated[Path, typer.Option(help="The folder of signing keys, which are made at first use.")],
    days: Annotated[int, typer.Option(min=1, max=3650, help="How long the signatures last.")] = 30,
    as_json: JsonOption = False,
) -> None:
    """Sign a release into a channel's folder, which any web server can then serve."""
    from hilo.updates.publish import publish
    from hilo.updates.signing_keys import ROOT_KEY

    done = publish(folder, wheels, keys, days)
    if as_json:
        print_json(done)
        return
    say(f"Published Hilo {done.version} in {folder}. Publish again before {done.expires:%Y-%m-%d}, when it expires.")
    if done.new_keys:
        say(f"Made new keys in {keys}. Back that folder up, and move {ROOT_KEY} offline.")
    say("Users follow it with this, or with its URL in place of the folder:", "dim")
    say(f"  hilo config set update_channel={shlex.quote(str(folder.resolve()))} update_root={done.root}")


def _self_test(home: Home, as_json: bool) -> None:
    from hilo.node.self_test import self_test

    tested = self_test(home)
    if as_json:
        print_json(tested.model_dump())
    else:
        say("\n".join(f"✗ {check}: {why}" for check, why in tested.faults.items()) or f"Hilo {tested.version} works.")
    if tested.faults:
        raise typer.Exit(1)
