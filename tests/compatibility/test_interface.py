"""A program written against a release keeps working: its commands, flags, JSON, tools, routes and Python names."""

import json
from importlib import metadata, util

import pytest

from tests.compatibility.python_names import python_names
from tests.compatibility.record import INTERFACES
from tests.compatibility.tour import Tour
from tests.support.cli import hilo


@pytest.fixture(params=sorted(INTERFACES.glob("*.json")), ids=lambda file: file.stem)
def released(request):
    return json.loads(request.param.read_text())


def test_every_command_takes_its_flags_and_is_listed_in_help(released):
    helps = {}
    for command, flags in released["flags"].items():
        *group, name = command.split()[1:]
        # An unknown flag is refused before help is printed.
        hilo(*group, name, *flags, "--help")
        if tuple(group) not in helps:
            helps[tuple(group)] = hilo(*group, "--help").out
        assert name in [line.split()[0] for line in helps[tuple(group)].splitlines() if line.startswith("  ")], command
    hilo("search", "--no-such-flag", "--help", code=2)


def test_commands_routes_and_tools_answer_with_the_same_keys_and_types(released):
    (tour := Tour()).take()
    tour.take_apart()
    missing = {name: sorted(set(then) - set(tour.shapes.get(name, ()))) for name, then in released["json"].items()}
    assert {name: keys for name, keys in missing.items() if keys} == {}


def test_the_python_api_keeps_its_names_and_arguments(released):
    assert set(released["python"]) - set(python_names()) == set()


def test_the_programs_that_services_hosts_and_updaters_start_stay_where_they_are():
    scripts = {it.name: it.value for it in metadata.distribution("hilo").entry_points}
    assert {"hilo": "hilo.cli.main:main", "hilo-hook": "hilo.harness.hook:main"}.items() <= scripts.items()
    modules = ("hilo.__main__", "hilo.harness.hook", "hilo.node.job", "hilo.node.indexer", "hilo.web.job")
    assert [name for name in modules if not util.find_spec(name)] == []
