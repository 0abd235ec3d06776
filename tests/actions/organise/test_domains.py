import pytest
import yaml

from hilo.memory.domains import domains_of
from tests.support.cli import hilo
from tests.support.credentials import fake_api_key
from tests.support.homes import write_notes

pytestmark = pytest.mark.agent(semantic=False)


def test_a_domain_is_a_note_that_can_be_changed_listed_and_undone(tree, files):
    write_notes(tree, {"Health/teeth.md": "x", "Health/old/eyes.md": "x", "daily/2026-01-01.md": "x", "loose.md": "x"})
    hilo("domain", "add", "health", "Doctors and medicine")
    changed = hilo("domain", "add", "health", 'Body: "doctors" #1\nand more', "--json").json

    assert yaml.safe_load(files()["Health/INDEX.md"].split("---")[1]) == {"description": 'Body: "doctors" #1 and more'}
    assert hilo("domain", "list", "--json").json["domains"] == [
        {"name": "daily", "description": None, "notes": 1},
        {"name": "Health", "description": 'Body: "doctors" #1 and more', "notes": 2},
    ]
    hilo("undo", changed["revision"])
    assert "Doctors and medicine" in hilo("domain", "list").out
    assert hilo("domain", "add", "health", "Doctors and medicine", "--json").json["revision"] is None


@pytest.mark.parametrize("page", ["\ufeff# Ours\r\n- a\r\n", "---\ntags: [a]\n---\n# Ours", "---\nNo front matter\n"])
def test_adding_and_removing_a_description_keeps_the_rest_of_a_page(tree, files, page):
    write_notes(tree, {"work/index.md": page})
    hilo("domain", "add", "work", "The job")
    assert domains_of(files()) == {"work": "The job"}

    hilo("domain", "remove", "work")

    assert files() == {"work/index.md": page}
    assert "no domain work" in hilo("domain", "remove", "work", code=1).err


@pytest.mark.parametrize(
    ("page", "description"),
    [
        ("\ufeff---\r\nDescription: Work: all of it\r\n---\r\n", "Work: all of it"),
        ("---\ndescription: 'It''s work' # why\n---", "It's work"),
        ('---\ndescription: "Say "work" twice"\n---\n', 'Say "work" twice'),
        ("\n---\ndescription: >-\n  Two\n\n  lines\ntitle: x\n---\n", "Two lines"),
        ("---\ndescription:\ntitle: x\n---\n", None),
        ("---\nother:\n  description: nested\n---\ndescription: body\n", None),
        ("# Work\n\n---\ndescription: between rules\n---\n", None),
    ],
)
def test_descriptions_are_read_as_people_write_them(page, description):
    notes = dict.fromkeys(["work/Index.md", "work/deep/INDEX.md", "INDEX.md", "other/note.md"], page)
    assert domains_of(notes) == ({"work": description} if description else {})


def test_bad_names_and_descriptions_are_refused(files):
    for name in ("../out", "a/b", "", ".hidden", "daily", "Lessons", "memories", "c#", "note.md"):
        hilo("domain", "add", name, "Some words", code=2)
    for description in (" ", "word " * 200, key := fake_api_key()):
        assert key not in hilo("domain", "add", "work", description, code=2).err
    assert files() == {}
