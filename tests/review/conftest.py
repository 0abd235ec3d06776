import pytest

from hilo.capture import projects
from tests.support.homes import make_agent
from tests.support.repositories import git, repository

FILES = {
    "package.json": '{"scripts": {"test": "vitest", "db:push": "drizzle-kit push"}}',
    "Makefile": "lint:\n\teslint .\n",
    ".gitignore": "config/local.json\n",
    "config/base.json": "{}",
    "src/cart.ts": "export const cart = 1\n",
    "src/legacy/pay.ts": "export const pay = 2\n",
    "packages/api/src/server.ts": "export const server = 3\n",
    "scripts/deploy.sh": "rsync -a . host:\n",
}


@pytest.fixture
def agent(home, set_clock):
    set_clock("2026-05-04T09:00:00+00:00")
    return make_agent(home, semantic=False, weekly_review=True)


@pytest.fixture
def shop(agent, db):
    """A repository in which one file was renamed and one deleted."""
    folder = repository("work/shop", empty=True)
    for path, text in FILES.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Start")
    git(folder, "mv", "src/legacy/pay.ts", "src/pay.ts")
    git(folder, "rm", "scripts/deploy.sh")
    git(folder, "commit", "-m", "Tidy")
    projects.of_folder(db, str(folder))
    return folder
