"""The shape that docs/architecture.md promises."""

from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
MOST_MODULES = 24
# Tests of the whole product, and of the tests' own tools.
UNMIRRORED = {"compatibility", "docs", "eval", "proof", "test_layout.py"}


def test_no_folder_but_cli_is_crowded():
    modules = Counter(file.parent for file in (ROOT / "hilo").rglob("*.py"))
    assert [folder for folder, count in modules.items() if count > MOST_MODULES and folder.name != "cli"] == []


def is_mirrored(test):
    """`test_NAME.py` or `test_NAME_aspect.py`, where NAME is a module of the same folder, or the folder itself."""
    folder = ROOT / "hilo" / test.parent
    names = [folder.name, *(it.stem for it in folder.glob("*"))]
    return folder.is_dir() and any(f"{test.stem}_".startswith(f"test_{name}_") for name in names)


def test_a_modules_tests_are_found_by_its_path():
    tests = [file.relative_to(ROOT / "tests") for file in (ROOT / "tests").rglob("test_*.py")]
    assert [str(it) for it in tests if it.parts[0] not in UNMIRRORED and not is_mirrored(it)] == []
