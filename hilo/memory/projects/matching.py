"""Which known project a new sighting belongs to.

Mixing two projects up is worse than keeping one as two, which a merge mends. So each rule asks for more than a hint,
and the hints that are left over become `doubts`.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from hilo.memory.projects import folders, names, remotes
from hilo.memory.projects.catalog import Project, Projects
from hilo.memory.projects.sighting import Known, Sighting

# Whether a known sighting's folder no longer holds what was seen there.
HasLeft = Callable[[Sighting], bool]


class Doubt(NamedTuple):
    """Two projects that may be one."""

    newer: Project
    older: Project
    reason: str


def match(new: Sighting, known: Sequence[Known], projects: Projects, has_left: HasLeft) -> int | None:
    """The project's id, or None for a new project. `known` is in the order in which the sightings were made."""
    newest_first = known[::-1]
    same = next((it for it in newest_first if new.birth and it.sighting.mark == new.mark), None)
    if same and not _has_left_its_template(new, same, known, has_left):
        return same.project
    others = [it for it in newest_first if not (same and it.sighting.mark == same.sighting.mark)]
    here = [it for it in others if it.sighting.folder == new.folder or _is_under_another_home(new, it.sighting)]
    # Once a folder has held a repository, a sighting that tells nothing of it must not let another one in.
    here = [it for it in here if it.sighting.remote or it.sighting.first_commit] or here
    for rule, candidates in ((_has_same_remote, others), (_has_stayed, here), (_is_a_clone, others)):
        if found := next((it for it in candidates if rule(new, it.sighting)), None):
            return found.project
    # Both rules need the same folder name or the same birth. Most sightings fail this quicker test.
    alike = (
        it for it in others if new.folder_name in it.sighting.folder or (new.birth and new.birth in it.sighting.mark)
    )
    fitting = [it for it in alike if _has_moved(new, it.sighting, has_left) or _is_a_worktree(new, it.sighting)]
    if len({projects.get(it.project) for it in fitting}) == 1:
        return fitting[0].project
    around = [it for it in others if not (new.mark or new.remote) and _lay_inside(new, it.sighting)]
    return max(around, key=lambda it: len(it.sighting.folder)).project if around else None


def doubts(known: Sequence[Known], projects: Projects, has_left: HasLeft) -> Iterator[Doubt]:
    """Each pair of projects that may be one, once."""
    seen = [(projects.by_id[it.project], it.sighting, names.plain(it.sighting).casefold()) for it in known]
    told = set[frozenset[int]]()
    for (older, old, old_name), (newer, new, new_name) in combinations(seen, 2):
        if older != newer and (reason := _doubt(new, old, new_name == old_name, has_left)):
            if (pair := frozenset((older.id, newer.id))) not in told:
                yield Doubt(projects.by_id[max(pair)], projects.by_id[min(pair)], reason)
            told.add(pair)


def _doubt(new: Sighting, old: Sighting, share_a_name: bool, has_left: HasLeft) -> str | None:
    if remotes.are_same(new.remote, old.remote):
        return "they have the same remote"
    if _share_history(new, old):
        # Two repositories that are both in use, each with a remote of its own name, came from one template.
        is_template = new.remote and old.remote and not share_a_name and not (has_left(old) or has_left(new))
        return None if is_template else "they have the same first commit"
    if new.is_repository and old.is_repository:
        return None
    if share_a_name and (has_left(old) or has_left(new)):
        return "they have the same name, and one's folder is gone"
    if new.mark and new.mark == old.mark and has_left(old):
        return "one's folder seems to be the other's, renamed"
    outer, inner = sorted((new, old), key=lambda it: len(it.folder))
    if not (new.is_repository or old.is_repository) and folders.is_inside(inner.folder, outer.folder):
        return "one's folder lies in the other's"
    return None


def _has_left_its_template(new: Sighting, same: Known, known: Sequence[Known], has_left: HasLeft) -> bool:
    """A second clone that now has a remote of another name was only ever a copy to start from."""
    first = next(it.sighting for it in known if it.project == same.project)
    last_parts = {remotes.last_part(it.remote) for it in (first, same.sighting)}
    is_second = first.is_repository and first.mark != new.mark and not has_left(first)
    return bool(is_second and new.remote and same.sighting.remote) and remotes.last_part(new.remote) not in last_parts


def _has_same_remote(new: Sighting, old: Sighting) -> bool:
    is_aliased = new.remote and remotes.path_of(new.remote) == remotes.path_of(old.remote) and _share_history(new, old)
    return bool(is_aliased) or remotes.are_same(new.remote, old.remote)


def _has_stayed(new: Sighting, old: Sighting) -> bool:
    """Whether a folder may still hold the repository that it held."""
    if not (new.is_repository and old.is_repository and (old.remote or old.first_commit)):
        return True
    if new.remote and old.remote:
        return _share_history(new, old) and remotes.last_part(new.remote) == remotes.last_part(old.remote)
    if new.first_commit and old.first_commit:
        return _share_history(new, old)
    # A transcript gives only a remote, and a copy that git could not be asked about only its birth.
    return not (new.mark and old.mark) or bool(new.birth and new.birth == old.birth)


def _is_under_another_home(new: Sighting, old: Sighting) -> bool:
    """At least one of the two homes must have been the owner's own. Two strangers' `work/api` are not one folder."""
    if not (new.in_home or old.in_home) or new.elsewhere or old.elsewhere:
        return False
    return (new.in_home or folders.split_home(new.folder)[1]) == (old.in_home or folders.split_home(old.folder)[1])


def _is_a_clone(new: Sighting, old: Sighting) -> bool:
    return new.remote == old.folder.removesuffix(".git") or old.remote == new.folder.removesuffix(".git")


def _has_moved(new: Sighting, old: Sighting, has_left: HasLeft) -> bool:
    """A move that no remote shows. A first commit alone would also fit the next repository from the same template."""
    has_same_name = new.folder_name == old.folder_name
    if not new.is_repository:
        return bool(new.mark) and new.mark == old.mark and has_same_name and has_left(old)
    is_alike = has_same_name or (new.birth and new.birth == old.birth)
    return bool(is_alike) and _share_history(new, old) and not (new.remote and old.remote) and has_left(old)


def _is_a_worktree(new: Sighting, old: Sighting) -> bool:
    """One is a tool's worktree that is gone, and its path names the other, of the same person."""
    if new.folder_name != old.folder_name:
        return False
    is_worktree = any(folders.repository_name(it.folder) and not it.is_repository for it in (new, old))
    return is_worktree and folders.split_home(new.folder)[0] == folders.split_home(old.folder)[0]


def _lay_inside(new: Sighting, old: Sighting) -> bool:
    return old.is_repository and folders.is_inside(new.folder, old.folder)


def _share_history(new: Sighting, old: Sighting) -> bool:
    return bool(new.first_commit) and new.first_commit == old.first_commit
