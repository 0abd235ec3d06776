"""Which files of a notes folder are listed, and how they are read."""

import os
from pathlib import Path
from types import SimpleNamespace
from unicodedata import normalize

import pytest

from hilo.memory.folders import NotesUnavailableError
from hilo.memory.notes_folders import tree, walk
from hilo.memory.notes_folders.settings import FolderSettings
from hilo.memory.notes_folders.tree import NotesFolder
from hilo.memory.paths import UnsafePathError
from tests.support.notes_folders import folder_with, obsidian_excludes


def as_tree(folder, **settings):
    return NotesFolder(Path.home() / "settings" / "v", settings=FolderSettings(path=str(folder), **settings))


def listed(folder, **settings):
    return sorted(path.removeprefix("v/") for path in as_tree(folder, **settings).list().notes)


def notes(*paths):
    return dict.fromkeys(paths, "Text.\n")


def test_apps_own_folders_packages_and_conflict_copies_are_no_notes():
    real = ["A conflicted week.md", "MEMORY.md", "Shout.MD", "logseq/custom.md", "long.markdown", "venv/Ideas.md"]
    others = notes(
        *(".obsidian/plugins/x/README.md", ".trash/Old.md", "._Shout.MD", "photo.png", "Board.canvas"),
        *("web/node_modules/x/README.md", "env/pyvenv.cfg", "env/LICENSE.md", "logseq/bak/pages/a.md"),
        *("Plan (Conflicted copy iPad 202603091200).md", "Plan (Robin's conflicted copy 2026-03-09).md"),
        *("Plan.sync-conflict-20260309-120000-ABCDEFG.md", "Sketch.excalidraw.md"),
    )
    os.mkfifo((folder := folder_with(notes(*real) | others)) / "pipe.md")
    assert listed(folder) == real


@pytest.mark.parametrize(
    ("pattern", "left_out"),
    [
        ("private", ["Private/a.md", "Work/Private/b.md"]),
        ("/Private", ["Private/a.md"]),
        ("Work/Private/", ["Work/Private/b.md"]),
        ("*.old.md", ["Work/c.old.md"]),
        ("**/Private/**", ["Private/a.md", "Work/Private/b.md"]),
        ("[Drafts]", ["[Drafts]/d.md"]),
        ("Café", [normalize("NFD", "Café/e.md")]),
    ],
)
def test_the_owners_exclusions_take_names_paths_and_patterns_in_any_letter_case(pattern, left_out):
    every = ["Private/a.md", "Work/Private/b.md", "Work/c.old.md", "[Drafts]/d.md", "Privateer.md"]
    every.append(normalize("NFD", "Café/e.md"))
    assert listed(folder_with(notes(*every)), exclude=(pattern,)) == sorted(set(every) - set(left_out))


def test_a_vaults_own_exclusions_hold_from_above_and_below():
    files = notes("Work/Plan.md", "Work/HR/Pay.md", "Work/x.draft.md", "Archive/Old.md", "Work/Archive/Kept.md")
    vault = folder_with(files | obsidian_excludes("archive/", "Work/HR/", r"/\.(?<kind>draft)\.md$/"), "Vaults/Main")
    (vault / ".gitignore").write_text("Work/\n")  # Obsidian shows these all the same
    assert listed(vault) == ["Work/Archive/Kept.md", "Work/Plan.md"]
    assert listed(vault / "Work") == ["Archive/Kept.md", "Plan.md"]
    assert listed(vault.parent) == ["Main/Work/Archive/Kept.md", "Main/Work/Plan.md"]
    assert listed(vault / "Archive") == ["Old.md"]  # the owner named it


def test_a_vaults_settings_are_found_under_another_name_and_with_a_bom():
    settings = {".phone/appearance.json": "{}", ".phone/app.json": '\ufeff{\r\n"userIgnoreFilters": ["Diary"]}'}
    assert listed(folder_with(notes("Diary.md", "Plan.md") | settings | {".expo/app.json": "{"})) == ["Plan.md"]


@pytest.mark.parametrize(
    "settings",
    [{".obsidian/app.json": '{"userIgnoreFil'}, {".obsidian/.app.json.icloud": ""}, obsidian_excludes(r"/\p{L}/")],
)
def test_nothing_is_listed_while_the_vaults_exclusions_cannot_be_applied(settings):
    with pytest.raises(NotesUnavailableError, match="exclusion"):
        listed(folder_with(notes("Diary.md") | settings))


def test_a_repositorys_gitignore_files_hold_unless_the_owner_named_an_ignored_folder():
    ignores = {".gitignore": "\ufeff_build/\r\n*.local.md\r\n!\r\n/scratch\r\n", "docs/.gitignore": "!keep.local.md"}
    files = notes("docs/a.md", "docs/_build/a.md", "docs/me.local.md", "docs/keep.local.md", "scratch/idea.md")
    repository = folder_with(files | ignores | {".git/HEAD": ""}, "shop")
    folder_with({".git/HEAD": "", ".gitignore": "*\n!*/\n"}, ".")  # dotfiles
    assert listed(repository / "docs") == ["a.md", "keep.local.md"]
    assert listed(repository / "scratch") == ["idea.md"]
    assert listed(folder_with(notes("a.md"), "plain")) == ["a.md"]


def test_no_link_is_followed_and_only_those_that_lead_out_are_named():
    outside, folder = folder_with(notes("secret.md"), "outside"), folder_with(notes("AGENTS.md"))
    links = {
        "CLAUDE.md": "AGENTS.md",
        "loop": ".",
        "out": outside,
        "s.md": outside / "secret.md",
        "x.png": outside / "x",
    }
    for name, target in links.items():
        (folder / name).symlink_to(target)
    listing = as_tree(folder).list()
    assert (list(listing.notes), listing.problems) == (["v/AGENTS.md"], [])
    assert [it.split()[0] for it in listing.skipped] == ["v/out", "v/s.md"]
    for path in ("v/s.md", "v/out/secret.md", "v/../outside/secret.md", "w/AGENTS.md"):
        with pytest.raises(UnsafePathError):
            as_tree(folder).read(path)


def test_a_name_that_cannot_be_cited_is_passed_over():
    listing = as_tree(folder_with(notes("a\\b.md", "tab\t.md", os.fsdecode(b"caf\xe9.md"), "no\xa0break.md"))).list()
    assert (list(listing.notes), len(listing.skipped)) == (["v/no\xa0break.md"], 3)


def test_evicted_notes_and_an_unmounted_subfolder_are_away(monkeypatch):
    folder = folder_with(notes("Here.md", ".Here.md.icloud", ".Stub.md.icloud", ".x.png.icloud", "Dataless.md"))
    (folder / "nas").mkdir()
    inode, is_evicted = (folder / "Dataless.md").stat().st_ino, tree._is_evicted
    flagged = SimpleNamespace(st_flags=0x4000_0000)  # only macOS has the field
    monkeypatch.setattr(tree, "_is_evicted", lambda status: is_evicted(flagged if status.st_ino == inode else status))
    listing = as_tree(folder, mounts=("nas/",)).list()
    assert (list(listing.notes), listing.away) == (["v/Here.md"], {"v/Stub.md", "v/Dataless.md", "v/nas/"})
    assert listing.within_reach({"v/nas/a.md", "v/Stub.md", "v/Deleted.md"}) == {"v/Deleted.md"}


@pytest.mark.parametrize(("module", "limit"), [(walk, "MAX_NOTES"), (walk, "MAX_ENTRIES"), (tree, "MAX_BYTES")])
def test_a_folder_past_a_limit_is_refused_and_packages_do_not_count(module, limit, monkeypatch):
    monkeypatch.setattr(module, limit, 8)
    folder = folder_with(notes("a.md", *(f"node_modules/{it}.md" for it in range(9))))
    assert listed(folder) == ["a.md"]
    with pytest.raises(NotesUnavailableError, match=r"holds over 8 .* --exclude"):
        listed(folder_with(notes(*(f"more/{it}.md" for it in range(9)))))
