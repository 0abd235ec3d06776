"""Working out what leaves the notes when a place or some words are forgotten, and which phrases must stay out."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from hilo.errors import HiloError, UsageError
from hilo.home.database import Database
from hilo.memory import memories, memos, paths, phrases, reversal
from hilo.memory.changes import Change, LineEvidence
from hilo.memory.history import origins
from hilo.memory.links import Resolver, broken_links
from hilo.memory.phrases import Matcher, Phrase
from hilo.memory.references import existing_note, line_range, parse_place
from hilo.memory.tree import Tree
from hilo.text import lines
from hilo.text.lines import plain
from hilo.text.sieve import Signatures
from hilo.text.terms import content_words
from hilo.text.units import key


@dataclass(frozen=True)
class Removal:
    changes: list[Change]
    phrases: list[Phrase]
    warnings: list[str]

    @property
    def shown_phrases(self) -> list[str]:
        """The phrases that are not tied to one note, each wording once."""
        return list({key(it.text): it.text for it in reversed(self.phrases) if not it.path}.values())[::-1]


def of_place(db: Database, tree: Tree, notes: dict[str, str], place: str) -> Removal:
    """Remove a whole note (PATH) or some of its lines (PATH:LINES)."""
    path, first, last = parse_place(place)
    spelled, _ = existing_note(tree, path)
    same = (it for it in notes if paths.folded(it) == paths.folded(spelled))
    if not (path := spelled if spelled in notes else next(same, "")):
        raise HiloError(f"{spelled} is not among the notes that could be listed.", "Check its folder's permissions.")
    bom = lines.bom_of(notes[path])
    every = lines.split(notes[path].removeprefix(bom))
    edited: dict[str, str | None] = {}
    if first is None:
        gone = memories.said_in("".join(every))
        # A note that lies beside memory/ is emptied, since only its presence says where it belongs.
        edited = {path: "" if tree.file(path).parent == tree.root else None, **_without_links(tree, notes, path)}
    else:
        first, last = line_range(path, len(every), first, last)
        if memory := memories.parse(notes[path]):  # its front matter reads like every other memory's
            first, last = max(first, memory.header_lines + 1), max(last, memory.header_lines + 1)
        gone = "".join(every[first - 1 : last])
        if not gone.strip():
            raise HiloError(f"{path}:{first} is blank.", f"`hilo read {path}` shows the note.")
        below, parents = next(filter(str.strip, every[last:]), ""), list[str]()
        for line in reversed(every[first - 1 : last]):
            if parent := phrases.stand_in(line, below):
                parents.append(below := parent)
        edited[path] = bom + "".join([*every[: first - 1], *reversed(parents), *every[last:]])
    return _everywhere(db, tree, notes, edited, [_phrase(sentence, path) for sentence in phrases.sentences(gone)])


def of_words(db: Database, tree: Tree, notes: dict[str, str], query: str) -> Removal:
    """Remove the sentences that hold these words, and those that a model reworded from a quote that holds them."""
    if not content_words(query := phrases.statement(query)):
        raise UsageError("The query has no word that names anything.", "Give the fact's own words, or PATH:LINE.")
    wanted, edited, banned = Matcher([query]), dict[str, str | None](), [Phrase(query)]
    reworded = defaultdict[str, list[str]](list)
    for line, quote in origins.quoted_lines(db, tree.id):
        if wanted.spans(quote) and not wanted.spans(line):
            sentences = [it for it in phrases.sentences(line) if phrases.resembles(it, query)]
            for path in origins.notes_holding(db, tree.id, line) if sentences else ():
                reworded[path] += sentences
    for path in sorted(reworded.keys() & notes.keys()):
        edited[path], removed = Matcher((), reworded[path]).cut(notes[path])
        banned += [_phrase(sentence, path) for sentence in removed]
    return _everywhere(db, tree, notes, edited, banned)


def _everywhere(
    db: Database, tree: Tree, notes: dict[str, str], edited: dict[str, str | None], banned: list[Phrase]
) -> Removal:
    """Extend the first edits to every other copy of the phrases, and ban the quotes behind the removed lines too."""
    same_words = Matcher(it.text for it in banned if not it.path)
    signatures = memos.kept(tree, "signatures", lambda: Signatures(notes.items()), notes)
    for path in sorted({*signatures.may_hold(it.text for it in banned if not it.path), *edited}):
        if (text := edited.get(path, notes[path])) and (cut := same_words.cut(text))[1]:
            edited[path] = cut[0]
            banned += [_phrase(sentence, path) for sentence in cut[1]]
    # A memory with no text left is gone, and its id with it.
    edited |= {
        path: None for path, text in edited.items() if (memory := memories.parse(text or "")) and not memory.text
    }
    changes = [Change(tree.id, path, notes[path], text) for path, text in sorted(edited.items()) if text != notes[path]]
    banned = list(dict.fromkeys([*banned, *(quote for change in changes for quote in _quotes(db, tree, change))]))
    warnings = [warning for change in changes for warning in _credential_warnings(tree, change)]
    if any(not (it.path or it.message or phrases.names_a_fact(it.text)) for it in banned):
        warnings.append("So few words are masked in every later message too. To forget one fact, name its line.")
    return Removal(changes, banned, warnings)


def _without_links(tree: Tree, notes: dict[str, str], gone: str) -> dict[str, str]:
    """The contents pages without their entry for a removed note, since an entry tells what the note held."""
    resolver, entries = memos.kept(tree, "entries", lambda: _entries(tree, notes), notes)
    # A link that led there may now lead to another note of that name.
    others, dead = resolver.namesakes(gone), defaultdict[str, set[str]](set)
    for page, line in entries.get(gone, ()):
        if broken_links(tree, page, line.strip(), others):
            dead[page].add(line)
    return {page: "".join(it for it in lines.split(notes[page]) if it not in dead[page]) for page in dead}


def _entries(tree: Tree, notes: dict[str, str]) -> tuple[Resolver, dict[str, list[tuple[str, str]]]]:
    """For each note, the contents pages' lines whose one link leads to it."""
    resolver, found = Resolver(tree, notes), defaultdict[str, list[tuple[str, str]]](list)
    for page in filter(paths.is_contents_page, notes):
        for line in (it for it in lines.split(notes[page]) if it.count("](") + it.count("[[") == 1):
            for note in resolver.linked(page, line.strip()):
                found[note].append((page, line))
    return resolver, found


def _phrase(sentence: str, path: str) -> Phrase:
    return Phrase(sentence, None if phrases.names_a_fact(sentence) else path)


def _quotes(db: Database, tree: Tree, change: Change) -> Iterator[Phrase]:
    """The quoted words behind the lines that a change removes."""
    removed, added = origins.difference(change)
    remains = {key(sentence) for line in added for sentence in phrases.sentences(line)}
    for line in removed:
        origin = origins.recorded(db, tree.id, change.path, line)
        sources: list[LineEvidence] = origins.evidence(db, origin) if origin else []
        said = phrases.sentences(line) if sources else []
        gone, stays = (" ".join(it for it in said if (key(it) in remains) == kept) for kept in (False, True))
        for source in (it for it in sources if it.quote != origins.REMOVED_QUOTE):
            for quote in _behind(gone, stays, source.quote):
                yield Phrase(quote, message=None if phrases.names_a_fact(quote) else source.message)


def _behind(gone: str, stays: str, quote: str) -> list[str]:
    """The sentences of a quote that support the removed words, or the whole quote if the wording cannot tell."""
    its_own = [it for it in phrases.sentences(quote) if phrases.resembles(gone, it) or phrases.resembles(it, gone)]
    return [it for it in its_own or [quote] if not phrases.resembles(stays, it)]


def _credential_warnings(tree: Tree, change: Change) -> Iterator[str]:
    reversal.require_credentials_kept(tree, change, may_go=True)
    if reversal.credential_lines(tree, change).keys() - set(plain(change.after or "").split("\n")):
        yield f"A credential goes from {change.path} for good: `hilo unforget` can only bring back its mask."
