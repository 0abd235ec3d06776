"""`hilo scan`."""

from typing import Annotated

import typer

from hilo.cli.common import JsonOption, piped_text
from hilo.cli.output import print_json, say, warn
from hilo.cli.whose import Whose, with_whose
from hilo.errors import UsageError
from hilo.text.display import count


@with_whose
def scan_command(
    clear: Annotated[
        str | None, typer.Option(metavar="PATH:LINE", help="Mark that finding as a false alarm; - reads it from stdin.")
    ] = None,
    *,
    whose: Whose,
    as_json: JsonOption = False,
) -> None:
    """List the credentials in notes by location, never by value."""
    from hilo.actions.notes import scan
    from hilo.memory.references import parse_place

    chosen = whose.named_or_own()
    if clear:
        path, line, _ = parse_place(clear)
        if clear != "-" and line is None:
            raise UsageError(f"{clear} names no line.", "Write PATH:LINE, as `hilo scan` prints it.")
        cleared = scan.clear_text(chosen, piped_text()) if line is None else scan.clear_line(chosen, path, line)
        if as_json:
            print_json({"cleared": cleared})
        else:
            say("Cleared: that one value is no longer masked. Messages that were already redacted stay so.")
        return
    result = scan.scan(chosen)
    if as_json:
        print_json(result)
        return
    warn(result.warnings)
    for finding in result.findings:
        say(f"{finding.path}:{finding.line}  {finding.kind}")
    say(f"{count(len(result.findings), 'finding')} in {count(result.notes, 'note')}.", "bold")
    if result.findings:
        say("Hilo masks these. Take each out of its note, or clear a false alarm with --clear PATH:LINE.", "dim")
