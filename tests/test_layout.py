"""The shape that docs/architecture.md promises."""

import ast
import re
from collections import Counter, defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MOST_MODULES = 24
# Tests of the whole product, and of the tests' own tools.
UNMIRRORED = {"compatibility", "docs", "eval", "proof", "test_layout.py"}
WRITE_ANY_TABLE = {"purge", "migrations"}
WRITE = re.compile(
    r"\b(?:(?:INSERT(?:\s+OR\s+\w+)?|REPLACE)\s+INTO|DELETE\s+FROM|(?<!DO )UPDATE(?:\s+OR\s+\w+)?)\s+([^\s(;]*)"
)
TABLE = re.compile(r"(?:main\.)?(\w+)")
DYNAMIC = "a table named at run time"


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


def sql_texts(node):
    """Every string under an AST node, with `{}` wherever an f-string fills something in."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(it.value if isinstance(it, ast.Constant) else "{}" for it in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    else:
        for child in ast.iter_child_nodes(node):
            yield from sql_texts(child)


def tables_written(source):
    """The tables that Python source writes, with DYNAMIC for any whose name is not spelled out."""
    statements = (text for text in sql_texts(ast.parse(source)) if "CREATE TABLE" not in text)
    targets = (match[1] for text in statements for match in WRITE.finditer(text))
    return {name[1].lower() if (name := TABLE.fullmatch(target)) else DYNAMIC for target in targets}


@pytest.mark.parametrize(
    ("source", "tables"),
    [
        ('"INSERT OR IGNORE INTO a(x) VALUES (1) ON CONFLICT DO UPDATE SET x = 2"', {"a"}),
        ('"UPDATE OR REPLACE main.a SET x = 1; REPLACE INTO b VALUES (1)"', {"a", "b"}),
        ('f"WITH old AS ({query}) DELETE" " FROM a WHERE {which}"', {"a"}),
        ('f"DELETE FROM {table}"', {DYNAMIC}),
        ('f"UPDATE old_{table} SET x = 1"', {DYNAMIC}),
        ('"DELETE FROM " + table', {DYNAMIC}),
        ('"INSERT INTO %s VALUES (1)" % table', {DYNAMIC}),
        ('"SELECT * FROM a"', set()),
    ],
)
def test_every_form_of_a_write_is_found(source, tables):
    assert tables_written(source) == tables


def test_each_table_has_one_module_that_writes_it():
    writers = defaultdict(list)
    for file in (ROOT / "hilo").rglob("*.py"):
        if not WRITE_ANY_TABLE.intersection((module := file.relative_to(ROOT)).parts):
            for table in tables_written(file.read_text(encoding="utf-8")):
                writers[table].append(module.as_posix())
    assert writers["messages"] == ["hilo/capture/messages.py"]
    assert {table: modules for table, modules in writers.items() if len(modules) > 1 or table == DYNAMIC} == {}
