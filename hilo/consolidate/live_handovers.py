"""Finding the handovers that are in effect for a session."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import islice
from sqlite3 import Row

from hilo.capture.audience import workspace_for
from hilo.capture.projects import place_of
from hilo.consolidate.handover_text import first_open_item
from hilo.consolidate.handovers import COLUMNS, Handover
from hilo.home.database import Database
from hilo.home.shares import load_shares
from hilo.memory.projects.catalog import Projects
from hilo.memory.view import View


def current(db: Database, view: View, anyones: bool = False, starting: str = "") -> list[Handover]:
    """Each conversation's latest handover, newest first: for the view's user and workspace, or `anyones`.

    With `starting`, only those of the conversations whose names start so.
    """
    rows = db.execute(
        f"SELECT {COLUMNS} FROM handovers WHERE id IN ("
        "  SELECT first_value(id) OVER"
        "  (PARTITION BY conversation, iif(:all, user_tree, '') ORDER BY through DESC, id DESC) FROM handovers"
        "  WHERE agent = :agent AND state = 'live' AND (:all OR user_tree IS NULL OR user_tree = :person)"
        "  AND conversation BETWEEN :start AND :start || char(1114111)"
        ") AND (:all OR workspace_tree IS NULL OR workspace_tree = :workspace) ORDER BY through DESC, id DESC",
        _audience(view) | {"all": anyones, "start": starting.encode(errors="replace").decode()},
    )
    return list(map(Handover.from_row, rows))


def open_in(db: Database, view: View, projects: Projects, most: int | None = None) -> list[Handover]:
    """Up to `most` handovers with open work, newest first. Those from here come before shared and general ones.

    Inside a project, none of another project is among them, even if one workspace holds both.
    """
    folder = place_of(view).workspace if view.folder else None
    ids = projects.ids_of(view.project) if view.project else []

    def newest(where: str, project: int | None = None) -> Iterator[Row]:
        return db.execute(
            f"SELECT {COLUMNS}, id FROM handovers AS it WHERE agent = :agent AND state = 'live' AND NOT closed"
            f" AND had_open_work AND {where} AND (user_tree IS NULL OR user_tree = :person) AND NOT EXISTS ("
            "  SELECT 1 FROM handovers WHERE agent = :agent AND conversation = it.conversation AND state = 'live'"
            "  AND (through, id) > (it.through, it.id) AND (user_tree IS NULL OR user_tree = :person)"
            ") ORDER BY through DESC, id DESC",
            _audience(view) | {"folder": folder, "project": project},
        )

    def merged(*sources: Iterator[Row]) -> Iterator[Row]:
        return heapq.merge(*sources, key=lambda row: (row["through"], row["id"]), reverse=True)

    def rows() -> Iterator[Row]:
        readable = "(+workspace_tree IS NULL OR +workspace_tree = :workspace)"
        of_folder = "workspace IS :folder AND +project IS NULL"
        of_project = (newest(f"project = :project AND {readable}", it) for it in ids)
        yield from merged(newest(f"{of_folder} AND {readable}"), *of_project)
        labelled = (
            f"coalesce(+project, 0) NOT IN ({', '.join(map(str, ids))})" if _is_visiting(view) else "+project IS NULL"
        )
        shared = newest(f"workspace_tree = :workspace AND NOT (+{of_folder}) AND {labelled}")
        of_no_folder = newest("workspace IS NULL AND +project IS NULL AND +workspace_tree IS NULL")
        yield from merged(shared, of_no_folder if folder is not None else iter(()))

    found = (Handover.from_row(row) for row in rows() if first_open_item(row["text"]))
    return list(islice(found, most))


def open_of_project(db: Database, agent: str, project_ids: Sequence[int | None], most: int) -> list[Handover]:
    """Up to `most` of anyone's handovers with open work, newest first. The id None stands for no project."""
    sql = (
        f"SELECT {COLUMNS} FROM handovers AS it INDEXED BY open_handovers_by_project"
        " WHERE agent = ? AND project IS ? AND state = 'live' AND NOT closed AND had_open_work AND NOT EXISTS ("
        "  SELECT 1 FROM handovers WHERE agent = it.agent AND conversation = it.conversation AND state = 'live'"
        "  AND (through, id) > (it.through, it.id) AND user_tree IS it.user_tree"
        ") ORDER BY through DESC"
    )
    each = (map(Handover.from_row, db.execute(sql, (agent, it))) for it in project_ids)
    newest = heapq.merge(*each, key=lambda it: it.through, reverse=True)
    return list(islice((it for it in newest if first_open_item(it.text)), most))


def _is_visiting(view: View) -> bool:
    """Whether the caller has named a workspace that its folder is not in, and so asks for all of that one's work."""
    if not (view.workspace_id and view.project):
        return bool(view.workspace_id)
    of_folder = workspace_for(load_shares(view.home), view.folder)
    return bool(view.folder) and (of_folder is None or of_folder.root != view.trees["workspace"].root)


def _audience(view: View) -> dict[str, object]:
    # One unknown user is not another, so their handovers reach only their own conversation.
    person = None if view.user_is_unknown else view.person
    return {"agent": view.agent.name, "person": person, "workspace": view.workspace_id}
