"""Filing notes into domains."""

from collections.abc import Callable
from dataclasses import dataclass

from hilo.actions.organise.domains import takes_notes
from hilo.actions.organise.move_notes import Filing, Move
from hilo.errors import HiloError
from hilo.home import database
from hilo.home.settings import LOCAL_EMBEDDER_MODEL
from hilo.index.local_embedder import LocalEmbedder
from hilo.memory import paths, reversal
from hilo.memory.domains import domains_of
from hilo.memory.history.ledger import readable_notes
from hilo.memory.memories import FOLDER as MEMORIES
from hilo.memory.memories import LESSONS
from hilo.memory.projects.catalog import Projects
from hilo.memory.projects.labels import label_of
from hilo.memory.tree import PROFILE, ROOT_PREFIX
from hilo.memory.view import View
from hilo.search.corpus import is_history
from hilo.search.domain_fit import Fitter, Subject


@dataclass(frozen=True)
class Left:
    path: str
    reason: str


@dataclass(frozen=True)
class Classified:
    mode: str  # hybrid or keyword
    moved: list[Move]
    left: list[Left]
    in_place: int  # notes that lie in the domain that fits them
    links_mended: int
    revisions: list[int]
    warnings: list[str]
    dry_run: bool


def classify(
    view: View, *, everything: bool = False, dry_run: bool = False, progress: Callable[[int, int], None] | None = None
) -> Classified:
    """File the unfiled notes, or with `everything` those in other folders too. No lock is held while it compares."""
    with database.connect(view.home) as db:
        with reversal.up_to_date(db, view):
            notes, problems = readable_notes(db, view.tree)
        warnings = [f"{problem} Until then no link in it is mended." for problem in problems]
        domains = {name: text for name, text in domains_of(notes).items() if takes_notes(name)}
        if not domains:
            raise HiloError("There is no domain to file notes into.", "Add one: `hilo domain add NAME DESCRIPTION`.")
        projects = Projects.load(db)
        general = (path for path, text in notes.items() if not label_of(path, text).project(projects))
        candidates = sorted(path for path in general if _may_move(path) and (everything or _is_unfiled(path)))
        embedder = _embedder(view)
        fitter, filing = Fitter(domains, embedder if candidates else None), Filing(db, view, notes, dry_run)
        left, in_place = [], 0
        for done, path in enumerate(candidates):
            if progress:
                progress(done, len(candidates))
            fit = fitter.fit(subject := Subject.of(path, notes[path]))
            if path.partition("/")[0] in (fit.domain, *fit.rivals):
                in_place += 1
            elif fit.domain:
                filing.add(path, fit.domain, subject)
            else:
                left.append(
                    Left(path, f"It fits {' and '.join(fit.rivals)} alike." if fit.rivals else "No domain fits.")
                )
        filing.finish()
    left += [Left(path, reason) for path, reason in filing.refused.items()]
    warnings += [f"{path} was not moved. {reason}" for path, reason in filing.refused.items()]
    mode = "hybrid" if embedder else "keyword"
    return Classified(mode, filing.moved, left, in_place, filing.links_mended, filing.revisions, warnings, dry_run)


def _embedder(view: View) -> LocalEmbedder | None:
    """The embedder for filing, which is a local one whatever the index uses."""
    is_chosen = view.tree.scope == "agent" and view.agent.settings.embedder == "local"
    model = view.agent.settings.embedder_model if is_chosen else LOCAL_EMBEDDER_MODEL
    return LocalEmbedder(model) if view.agent.settings.semantic else None


def _may_move(path: str) -> bool:
    is_profile = paths.folded(path.rpartition("/")[2]) == paths.folded(PROFILE)
    has_its_place = paths.folded(path).startswith((f"{LESSONS}/", ROOT_PREFIX))
    return not (is_profile or has_its_place or paths.is_contents_page(path) or is_history(path))


def _is_unfiled(path: str) -> bool:
    return "/" not in path or paths.folded(path).startswith(f"{MEMORIES}/")
