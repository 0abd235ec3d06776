from datetime import date

import pytest

from hilo.capture.projects import of_folder
from hilo.memory.projects.catalog import Projects
from hilo.search.focus import Focus

RELEASED = """# Preferences

## Said in code/web

- 2026-03-01: Always use pnpm for packages.

### Mine

- Packages are pinned.

## Said outside a project

- 2026-03-02: Packages go to the porch.

## Said in code/unheard-of

- 2026-03-03: Packages are vendored.
"""


@pytest.fixture
def projects(db):
    for folder in ("/home/ann/code/web", "/home/ann/code/api", "/srv/archive", "/srv/2024-05-06"):
        of_folder(db, folder)
    return Projects.load(db)


def labels(hits):
    return {(hit.path, hit.start_line): hit.project for hit in hits}


def test_every_kind_of_label_reaches_the_hit(keywords, projects):
    search = keywords(
        {
            "preferences.md": RELEASED,
            "projects/api/a.md": "Packages come from pip.",
            "projects/garden/a.md": "Seed packages.",
            "b.md": "---\nproject: Web\n---\nPackages are small.",
            "auto-memory/code-api/c.md": "Packages are wheels.",
        }
    )
    assert labels(search("packages", focus=Focus(projects))) == {
        ("preferences.md", 5): "web",
        ("preferences.md", 9): "web",
        ("preferences.md", 13): None,
        ("preferences.md", 17): None,
        ("projects/api/a.md", 1): "api",
        ("projects/garden/a.md", 1): None,
        ("b.md", 4): "web",
        ("auto-memory/code-api/c.md", 1): "api",
    }


def test_a_label_counts_from_when_its_project_is_known(keywords, projects, db):
    search = keywords({"projects/garden/a.md": "Tulips."})
    assert search("tulips", focus=Focus(projects))[0].project is None
    of_folder(db, "/srv/garden")
    assert search("tulips", focus=Focus(Projects.load(db)))[0].project == "garden"


def test_other_projects_are_left_out_before_the_best_are_cut_off(keywords, projects):
    crowd = "".join(f"- Port, port {number}.\n" for number in range(80))
    search = keywords({"projects/api/a.md": crowd, "projects/web/a.md": "Our own port is 80.", "a.md": "A port wine."})
    hits = search("port", limit=2, focus=Focus(projects, only=[projects.named("web"), None]))
    assert {hit.path for hit in hits} == {"projects/web/a.md", "a.md"}


@pytest.mark.parametrize("name", ["web", "api"])
def test_the_preferred_project_is_first_among_equals_even_if_older(keywords, projects, name):
    search = keywords(
        {
            "projects/web/a.md": "- 2026-01-01: The staging database listens on port 5433.",
            "projects/api/a.md": "- 2026-02-01: The staging database listens on port 6000.",
        }
    )
    hits = search("staging database port", focus=Focus(projects, preferred=[projects.named(name)]))
    assert (hits[0].project, len(hits)) == (name, 2)


def test_a_projects_name_makes_no_history(keywords, projects):
    paths = ["projects/archive/a.md", "projects/2024-05-06/a.md", "projects/web/archive/a.md", "projects/history/a.md"]
    search = keywords(dict.fromkeys(paths, "Tea."))
    current = search("tea", scope="knowledge", focus=Focus(projects))
    assert {hit.path: hit.date for hit in current} == dict.fromkeys(paths[:2])


def test_days_narrow_a_search_to_dated_passages(keywords):
    search = keywords({"a.md": "- 2026-01-01: Tea.\n- 2026-01-02: Tea!\n- 2026-01-03: Tea, tea.\n- Some tea.\n"})
    assert [hit.start_line for hit in search("tea", focus=Focus(until=date(2026, 1, 1)))] == [1]
    assert {hit.start_line for hit in search("tea", focus=Focus(since=date(2026, 1, 2)))} == {2, 3}


@pytest.mark.parametrize("bullet", ["", "- "])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_both_sides_of_a_merge_are_marked(keywords, bullet, end):
    lines = ["<<<<<<< HEAD", f"{bullet}Port 1.", "=======", f"{bullet}Port 2.", ">>>>>>> laptop", f"{bullet}Port 3."]
    hits = keywords({"a.md": end.join(lines)})("port")
    assert {(hit.text.removeprefix(bullet), hit.heading, hit.in_conflict) for hit in hits} == {
        ("Port 1.", "", True),
        ("Port 2.", "", True),
        ("Port 3.", "", False),
    }
