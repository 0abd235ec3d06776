"""Telling a project's name from the same word in its ordinary use."""

import pytest

from hilo.memory.projects.catalog import Project, Projects
from hilo.memory.projects.mentions import mentioned

NAMES = ("api", "web", "docs", "Bakehouse", "garden", "tide-tables", "it", "2026")
KNOWN = [Project(number, name) for number, name in enumerate(NAMES, 1)]
PROJECTS = Projects({it.id: it for it in KNOWN}, {it.name.casefold(): it for it in KNOWN})


@pytest.mark.parametrize(
    ("prompt", "names"),
    [
        ("Which port does the API repo listen on?", "api"),
        ("Copy the lint rules from the `web` project.", "web"),
        ("Compare the api and web repos", "api web"),
        ("How did we set up logging in api?", "api"),
        ("Do it the same as in web, please", "web"),
        ("What package manager does web use?", "web"),
        ("It worked in project docs, I think", "docs"),
        ("Look at ../api/src/main.py and ~/work/web", "api web"),
        ("How are orders stored in bakehouse?", "Bakehouse"),
        ("Bakehouse’s deploy script had this too", "Bakehouse"),
        ("Port the tide-tables parser", "tide-tables"),
        ("Add an api endpoint for the web form and update the docs", ""),
        ("The API returns 500 in web browsers", ""),
        ("How did we name errors in api responses?", ""),
        ("Fix src/api/users.ts, ./docs and api.py", ""),
        ("Keep the project docs short", ""),
        ("Is this project web based?", ""),
        ("Water the garden in 2026, and think about it", ""),
        ("Start the web-server with api_key set", ""),
    ],
)
def test_only_a_plain_reference_counts(prompt, names):
    assert [it.name for it in mentioned(prompt, PROJECTS)] == names.split()
