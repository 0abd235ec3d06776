"""`hilo domain` and `hilo classify`."""

from typing import TYPE_CHECKING, Annotated

import typer

from hilo.cli.common import JsonOption, command_group
from hilo.cli.diffs import DryRunOption
from hilo.cli.output import print_json, print_table, progress, say, warn
from hilo.cli.whose import Whose, with_whose
from hilo.text.display import count

if TYPE_CHECKING:
    from hilo.actions.organise.classify import Classified

app = command_group("Describe top-level folders, so that notes can be filed into them.")
Name = Annotated[str, typer.Argument(metavar="NAME", help="A top-level folder.")]
_LEFT_LISTED = 20


@app.command()
@with_whose
def add(
    name: Name,
    description: Annotated[str, typer.Argument(metavar="DESCRIPTION", help="What belongs there.")],
    *,
    whose: Whose,
    as_json: JsonOption = False,
) -> None:
    """Make a folder a domain, or change its description."""
    from hilo.actions.organise.domains import add_domain

    result = add_domain(whose.named_or_own(), name, description)
    if as_json:
        print_json(result)
    elif result.revision:
        say(f"Described {result.name}/. `hilo classify --dry-run` shows which notes would go there.", "green")
    else:
        say(f"{result.name}/ has that description already.")


@app.command("list")
@with_whose
def list_(*, whose: Whose, as_json: JsonOption = False) -> None:
    """List the top-level folders. Shows each one's description and how many notes it holds."""
    from hilo.actions.organise.domains import list_domains

    domains = list_domains(whose.named_or_own())
    if as_json:
        print_json({"domains": domains})
    elif domains:
        rows = ((it.name, it.notes, it.description or ("not a domain", "dim")) for it in domains)
        print_table(("Folder", "Notes", "Description"), rows)
    else:
        say("There is no folder yet. `hilo domain add NAME DESCRIPTION` makes one.")


@app.command()
@with_whose
def remove(name: Name, *, whose: Whose, as_json: JsonOption = False) -> None:
    """Take a domain's description away. Its folder and notes stay."""
    from hilo.actions.organise.domains import remove_domain

    result = remove_domain(whose.named_or_own(), name)
    if as_json:
        print_json(result)
    else:
        say(f"{result.name}/ is no longer a domain. Its notes stay.")


@with_whose
def classify_command(
    everything: Annotated[bool, typer.Option("--all", help="Also reconsider notes that lie in folders.")] = False,
    dry_run: DryRunOption = False,
    *,
    whose: Whose,
    as_json: JsonOption = False,
) -> None:
    """File unfiled notes into the domains that they clearly fit, and mend their links. Calls no paid model."""
    from hilo.actions.organise.classify import classify

    chosen = whose.named_or_own()
    with progress("Comparing notes") as report:
        result = classify(chosen, everything=everything, dry_run=dry_run, progress=report)
    if as_json:
        print_json(result)
    else:
        _print_classified(result)


def _print_classified(result: "Classified") -> None:
    for move in result.moved:
        say(f"{move.path} → {move.to}", "cyan")
    for left in result.left[:_LEFT_LISTED]:
        say(f"{left.path} stays. {left.reason}", "dim")
    if (more := len(result.left) - _LEFT_LISTED) > 0:
        say(f"and {count(more, 'more note')}, which --json lists", "dim")
    warn(result.warnings)
    if result.mode == "keyword":
        say("Semantic search is off, so only shared words were compared.")
    notes, links = count(len(result.moved), "note"), count(result.links_mended, "link")
    rest = f"Left {len(result.left):,}" + (f"; {result.in_place:,} in place already." if result.in_place else ".")
    if result.dry_run:
        say(f"That would file {notes} and mend {links}. {rest} Nothing was changed.")
    elif result.revisions:
        undo = ", then ".join(f"`hilo undo {revision}`" for revision in reversed(result.revisions))
        say(f"Filed {notes} and mended {links}. {rest} To take it back: {undo}.", "green")
    else:
        say(f"Nothing to file. {rest}")
