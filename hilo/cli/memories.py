"""`hilo remember`, `read`, `revise`, `recent` and `lessons`."""

from typing import Annotated

import typer

from hilo.cli.common import JsonOption, piped_text
from hilo.cli.diffs import day_and_time, print_unified
from hilo.cli.output import print_json, say, say_indented
from hilo.cli.whose import Whose, with_whose

app = typer.Typer()

TextArgument = Annotated[list[str], typer.Argument(metavar="TEXT", help="The words, or - to read them from stdin.")]
PlaceArgument = Annotated[str, typer.Argument(metavar="ID or PATH[:LINES]", help="A memory, a note or some lines.")]
_KINDS = "fact, decision, preference, lesson or procedure."


@app.command()
@with_whose
def remember(
    text: TextArgument,
    kind: Annotated[str, typer.Option(help=_KINDS)] = "fact",
    source: Annotated[str, typer.Option(help="Where the memory comes from, such as a ticket.")] = "",
    profile: Annotated[
        bool, typer.Option("--profile", help="Save it in PROFILE.md, which every session gets.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Save it even if a note says nearly the same.")] = False,
    project: Annotated[
        str | None, typer.Option(metavar="NAME", help="A name or a folder. Default: this folder's.")
    ] = None,
    general: Annotated[bool, typer.Option("--general", help="Save it for no project in particular.")] = False,
    *,
    whose: Whose,
    as_json: JsonOption = False,
) -> None:
    """Save one small memory now, with no model."""
    from hilo.actions.notes import remember as remembering

    said = _text(text)
    if not profile and (remote := whose.remote()):
        asked = remote.fit_arguments({"text": said, "source": source, "project": project, "general": general})
        saved = remembering.Remembered(
            **remote.ask(
                "remember", asked | {"kind": kind, "tree": whose.tree or "agent", "force": force, "by": "owner"}
            )
        )
    elif profile:
        saved = remembering.agree(whose.named_or_own(), said, force=force, project=project, general=general)
    else:
        saved = remembering.remember(
            whose.named_or_own(), said, kind, source=source, force=force, project=project, general=general
        )
    if as_json:
        print_json(saved)
    elif saved.outcome == "duplicate":
        say(f"Not saved, since {saved.id or saved.cited} says it already:", "yellow")
        say(f"  {saved.text}")
        say(f"`hilo revise {saved.id or saved.cited} TEXT` changes that, and --force saves this too.", "dim")
    elif profile and saved.project:
        say(f"Added to {saved.cited}. Every session in {saved.project} starts with it.", "green")
    elif profile:
        say(f"Added to {saved.cited}. Running sessions get it with their next prompt.", "green")
    else:
        of_project = f" of project {saved.project}" if saved.project else ""
        where = f"in the {saved.tree}'s memory ({saved.cited})"
        say(f"Remembered as {saved.id}, a {saved.kind}{of_project} {where}.", "green")


@app.command()
@with_whose
def read(
    place: PlaceArgument,
    revision: Annotated[int | None, typer.Option(help="Print the text as that revision left it.")] = None,
    *,
    whose: Whose,
    as_json: JsonOption = False,
) -> None:
    """Print a memory, a note, lines such as people.md:3-8, or what was said around message:12."""
    from hilo.actions.notes.citations import provenance_header
    from hilo.actions.notes.read import ConversationExcerpt
    from hilo.actions.notes.read import read as read_place
    from hilo.cli.conversations import print_stretch
    from hilo.conversations import citations

    if citations.parse(place) is not None and (remote := whose.remote()):
        answer = remote.ask("read", {"path": place})
        print_json(answer) if as_json else say(answer["text"])
        return
    chosen = whose.view()
    excerpt = read_place(chosen, place, tree=whose.tree, revision=revision, forgotten_too=True)
    if as_json:
        print_json(excerpt)
    elif isinstance(excerpt, ConversationExcerpt):
        print_stretch(excerpt.stretch)
    else:
        say(provenance_header(excerpt), "dim", err=True)
        say(excerpt.text)


@app.command()
@with_whose
def revise(
    place: PlaceArgument,
    text: TextArgument,
    etag: Annotated[str | None, typer.Option(help="From `hilo read`. Fail if the note has changed since.")] = None,
    kind: Annotated[str | None, typer.Option(help=_KINDS)] = None,
    *,
    whose: Whose,
    as_json: JsonOption = False,
) -> None:
    """Replace a memory's text, some lines, or a whole note."""
    from hilo.actions.notes.revise import revise as revise_place
    from hilo.memory.references import locate

    said = _text(text)
    done = revise_place(locate(whose.view(), place, whose.tree), said, etag, kind=kind)
    if as_json:
        print_json(done)
    elif done.revision:
        print_unified(done.diff)
        say(f"Revised. `hilo undo {done.revision}` takes it back.", "green")
    else:
        say("It says that already.")


@app.command()
@with_whose
def recent(
    limit: Annotated[int, typer.Option("--limit", "-n", help="The most memories.")] = 10,
    kind: Annotated[str | None, typer.Option(help=_KINDS)] = None,
    *,
    whose: Whose,
    as_json: JsonOption = False,
) -> None:
    """List the newest memories that you or an agent saved with `remember`."""
    from hilo.actions.notes.citations import marks
    from hilo.actions.notes.recent import recent as newest

    chosen = whose.named_or_all()
    found = newest(chosen, limit, kind)
    if as_json:
        print_json({"memories": found})
        return
    for it in found:
        when = day_and_time(it.at, chosen.agent.settings.zone)
        say(" · ".join((it.id, it.kind, it.tree, *marks(it.project, it.in_conflict), when, it.source)), "cyan")
        say_indented(it.text)
    if not found:
        say("There are none. `hilo remember TEXT` saves one.")


@app.command()
@with_whose
def lessons(
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, max=100_000, help="The most lessons.")] = 10,
    *,
    whose: Whose,
    as_json: JsonOption = False,
) -> None:
    """List the lessons, strongest first. A session starts with ten of its project's and ten general ones."""
    from hilo.actions.notes.citations import marks
    from hilo.recall.lessons import strongest

    found = strongest(whose.named_or_all(), limit)
    if as_json:
        print_json({"lessons": found})
        return
    for it in found:
        say(" · ".join((it.cited, *marks(it.project, it.in_conflict), it.date)), "cyan")
        say(f"  {it.text}")
    if not found:
        say("There are none. Consolidation writes them, and so does `hilo remember --kind lesson TEXT`.")


def _text(words: list[str]) -> str:
    return piped_text() if words == ["-"] else " ".join(words)
