import shlex
import shutil

import pytest

from hilo.capture import projects
from hilo.memory.view import View
from hilo.review import duplicates
from hilo.review.survey import survey
from tests.support.cli import hilo
from tests.support.homes import make_agent, write_notes
from tests.support.repositories import git, repository
from tests.support.turns import notes_of

ODD = "projects/shop/it's $(odd).md"
NOTES = {
    "MEMORY.md": "# Memory\n\n- [Hosting](hosting.md): where it runs\n- [Priya](priya.md): the accountant\n",
    "people/priya.md": "# Priya\n\n- 2026-03-01: Priya wants the export that [the guide](../guide.md) describes.\n",
    "style.md": "# Style\n\n<<<<<<< HEAD\n- Answer briefly.\n=======\n- Answer in Spanish.\n>>>>>>> laptop\n",
    ODD: """\ufeff# Deploying\r
\r
- 2026-03-02: Shop staging runs on port 8100.\r
- 2026-03-04: The shop deploys with `scripts/deploy.sh`.\r
- 2026-03-05: Card payments are handled in src/legacy/pay.ts, behind a flag.\r
- 2026-03-06: Seed the database with `npm run db:seed`, then run `make lint`.\r
- 2026-03-09: The agent is currently implementing gift cards\r
  for the checkout page.\r
- 2026-03-10: Stripe webhooks are verified with the raw request body.\r
""",
    "projects/shop/decisions.md": """# Decisions

- 2026-04-11: Shop staging now runs on port 8200, because the proxy took the old one.
- 2026-04-12: The agent found that Stripe webhooks are verified with the raw request body.
""",
}


def kinds(db, agent):
    return [it.kind for it in survey(db, View(agent)).findings]


def listed(*options):
    return hilo("review", "--json", *options).json["findings"]


def run(command):
    return hilo(*shlex.split(command)[1:])


def test_every_kind_is_listed_without_a_change_and_settled_by_its_command(agent, shop, set_clock, home, claude):
    write_notes(agent.tree, NOTES)
    set_clock("2026-03-09T09:00:00+00:00")
    hilo("handover", "write", "--objective=Gift cards", "--next=Test", "--conversation=-it's $(x)")
    set_clock("2026-05-04T09:00:00+00:00")
    make_agent(home, "other")
    before = notes_of(agent.tree), home.database_file.read_bytes()
    found = listed("-a", "scout")
    assert (notes_of(agent.tree), home.database_file.read_bytes()) == before
    assert [it["kind"] for it in found] == [
        *("conflict", "contradiction", "gone", "gone", "gone", "stale", "handover", "duplicate"),
        *["broken_link"] * 3,
    ]
    assert {it["project"] for it in listed("-a", "scout", "--project", shop)} == {"shop"}
    report = hilo("report", "--json").json
    assert "To review: 11 findings (hilo review -a scout)" in report["text"]
    assert report["review_findings"] == {"scout": 11, "other": 0}
    for finding in found:  # each one moves the lines of the next
        run(finding["command"])
    assert hilo("review", "-a", "scout").out == "Nothing needs a look.\n"
    notes = {path: it.decode() for path, it in notes_of(agent.tree).items()}
    assert notes[ODD] == (
        "\ufeff# Deploying\r\n\r\n- 2026-03-05: Card payments are handled in src/pay.ts, behind a flag.\r\n"
        "- 2026-03-09: The agent was implementing gift cards\r\n  for the checkout page.\r\n"
    )
    assert notes["projects/shop/decisions.md"] == NOTES["projects/shop/decisions.md"]
    assert notes["style.md"] == "# Style\n\n- Answer briefly.\n- Answer in Spanish.\n"
    assert notes["MEMORY.md"] == "# Memory\n\n- [Priya](people/priya.md): the accountant\n"
    assert "that the guide describes" in notes["people/priya.md"]
    assert claude.requests == []


def test_every_other_choice_settles_its_finding_and_is_undone(agent, shop):
    write_notes(agent.tree, NOTES)
    before = notes_of(agent.tree)
    others = [(it["id"], choice["command"]) for it in listed() for choice in it["choices"][1:]]
    assert len(others) == 7
    for finding, command in others:
        revision = run(f"{command} --json").json["revision"]
        assert finding not in [it["id"] for it in listed()]
        hilo("undo", revision)
        assert notes_of(agent.tree) == before


def test_a_repeated_memory_goes_whole_and_its_twin_stays(agent):
    for _ in range(2):
        hilo("remember", "--force", "Invoices go out on the third of each month.")
    run(listed()[0]["command"])
    assert [b"Invoices" in it for it in notes_of(agent.tree).values()] == [True]


def test_a_dismissed_finding_stays_away_until_its_lines_change(agent):
    pair = "- Staging runs on port 8100.\n- Staging runs on port 8200.\n"
    write_notes(agent.tree, {"a.md": pair})
    finding = listed()[0]["id"]
    assert "Use keep-2 or keep-1" in hilo("review", "settle", finding, "drop", code=2).err
    assert "There is no finding" in hilo("review", "dismiss", "nonsense", code=1).err
    assert "stands too early" in hilo("review", "-a", "scout", "dismiss", finding, code=2).err
    hilo("--home", agent.home.root, "review", "dismiss", finding)
    write_notes(agent.tree, {"a.md": f"# Ports\n\n{pair}"})
    assert (listed(), len(listed("--dismissed"))) == ([], 1)
    assert "To review" not in hilo("report").out
    hilo("review", "dismiss", "--undo", finding)
    assert len(listed()) == 1
    hilo("review", "dismiss", finding)
    write_notes(agent.tree, {"a.md": pair.replace("8200", "8300")})
    assert len(listed()) == 1


@pytest.mark.parametrize(
    ("one", "other", "kind"),
    [
        ("The shop uses Postgres for orders.", "The shop uses MySQL for orders.", "contradiction"),
        ("Use pnpm, not npm.", "Use npm, not pnpm.", "contradiction"),
        ("Always squash commits on merge.", "Never squash commits on merge.", "contradiction"),
        ("We deploy on Tuesdays.", "We deploy on Thursdays.", "contradiction"),
        ("My accountant is called Priya.", "My accountant is called Anna.", "contradiction"),
        ("Orders close at 6pm.", "Orders close at 5pm.", "contradiction"),
        ("The shop uses Postgres 16 for orders.", "Shop uses Postgres 16 for the orders", "duplicate"),
        ("Staging runs on port 8100.", "Staging is on port 8200, since the proxy took 8100.", "contradiction"),
        ("CI runs on Node 20 (to match the server).", "CI runs on Node 22 (for its test runner).", "contradiction"),
        ("Webhooks are verified on the raw body.", "Webhooks are verified on the raw body, not the JSON.", "duplicate"),
        ("The limit is 5 uploads (on the free plan).", "The limit is 50 uploads (on the paid plan).", None),
        ("The timeout is 5 seconds (search).", "The timeout is 60 seconds (export).", None),
        ("The shop uses Postgres.", "The shop uses Redis.", None),
        ("Worker 1 runs on port 8001.", "Worker 2 runs on port 8002.", None),
        ("PR #12 is merged into main.", "PR #13 is merged into main.", None),
        ("The build took 40 seconds.", "The build took 55 seconds.", None),
        ("Staging runs on port 8100.", "Production runs on port 8200.", None),
        ("The API listens on port 80.", "The API also listens on port 443.", None),
        ("The service requires Python 3.", "The service requires Python 3.12.", None),
        ("Never deploy on Fridays.", "Never deploy on Sundays.", None),
        ("Always deploy on Tuesdays.", "Never deploy on Fridays.", None),
        ("Run migrations before the deploy.", "Never run migrations after the deploy.", None),
        ("Run the tests with `pytest -x`.", "Run the tests with `pytest -X`.", None),
        ("Copy the data from staging to production.", "Copy the data from production to staging.", None),
        ("When the agent is implementing a feature, it writes tests.", "The owner is building a bakery app.", None),
        ('The banner says "Import is in progress".', "The owner was implementing search.", None),
    ],
)
def test_pairs_of_lines(agent, db, one, other, kind):
    write_notes(agent.tree, {"a.md": f"- 2026-03-01: {one}\n", "b.md": f"- 2026-03-02: {other}\n"})
    assert kinds(db, agent) == [kind] * bool(kind)


@pytest.mark.parametrize(
    "paths",
    [
        ("projects/shop/facts.md", "projects/blog/facts.md"),
        ("projects/shop/facts.md", "facts.md"),
        ("projects/shop/staging.md", "projects/shop/production.md"),
        ("projects/wiki.md", "projects/forum.md"),
        ("daily/2026-03-01.md", "facts.md"),
    ],
)
def test_facts_of_different_things_neither_repeat_nor_contradict(agent, db, paths):
    for name in ("shop", "blog"):
        projects.of_folder(db, str(repository(name, empty=True)))
    text = "- The server runs on port {}.\n- Backups are copied to the cold bucket.\n"
    write_notes(agent.tree, {paths[0]: text.format(8100), paths[1]: text.format(8200)})
    assert kinds(db, agent) == []


def test_recent_work_and_examples_in_code_are_left_alone(agent, db):
    code = "```\n<<<<<<< a\n[x](y.md)\n=======\n>>>>>>> b\n```\n"
    write_notes(agent.tree, {"a.md": f"- 2026-04-20: The agent is implementing search.\n\n{code}", "b.md": b"\xff"})
    found = survey(db, View(agent))
    assert (found.findings, found.warnings) == ([], ["b.md is not UTF-8 text. Save it as UTF-8."])


def test_only_what_the_repository_has_lost_is_gone(agent, db, shop, tmp_path):
    git(shop, "switch", "-c", "gift")
    (shop / "src/gift.ts").write_text("")
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Gift cards")
    git(shop, "switch", "-")
    git(shop, "worktree", "add", tmp_path / "side")
    (tmp_path / "side/src/draft.ts").write_text("")
    (shop / "lib").symlink_to(tmp_path)
    fine = [
        "src/cart.ts, ./src/pay.ts:12 and src/server.ts",
        "src/gift.ts and src/draft.ts",
        "config/local.json, dist/app.js and lib/none.ts",
        "../other/src/a.ts, /etc/app/a.conf, ~/bin/a.sh, https://x.dev/src/a.js and src/../../a.ts",
        "Next.js, vercel/next.js and src/*.ts",
        "scripts/deploy.sh, which was removed",
        "src/later.ts, which will hold the rest",
        "`npm run test`, `pnpm db:push`, `pnpm vitest` and `make lint`",
    ]
    (shop / "src/cart.ts").rename(shop / "src/basket.ts")
    lines = [f"- See {it}.\n" for it in [*fine, "src/none.ts and `make ship`"]]
    write_notes(agent.tree, {"projects/shop/a.md": "".join(lines), "general.md": "- See scripts/deploy.sh.\n"})
    assert [it.subject for it in survey(db, View(agent)).findings] == ["src/none.ts", "ship"]
    git(shop, "worktree", "remove", "--force", tmp_path / "side")
    assert [it.subject for it in survey(db, View(agent)).findings][:2] == ["src/cart.ts", "src/draft.ts"]
    shutil.rmtree(shop)
    assert kinds(db, agent) == []


def test_a_recalled_line_says_that_its_file_is_gone(agent, shop):
    lines = "- The shop deploys to the server with scripts/deploy.sh.\n- The shop server code is in src/server.ts.\n"
    write_notes(agent.tree, {"projects/shop/a.md": lines})

    def recalled(prompt):
        return hilo("recall", prompt, "--project", "shop").out

    assert "- [file gone: scripts/deploy.sh] The shop deploys" in recalled("how the shop deploys to the server")
    assert "- The shop server code is in" in recalled("where is the shop server code")
    shutil.rmtree(shop)
    assert "- The shop deploys" in recalled("how the shop deploys to the server")


def test_lines_that_share_most_words_are_not_all_compared(agent, db, monkeypatch):
    compared = []
    monkeypatch.setattr(duplicates, "repeats", lambda *pair: compared.append(pair))
    write_notes(agent.tree, {"a.md": "".join(f"- The billing service {n} runs on port 80.\n" for n in range(500))})
    assert kinds(db, agent) == []
    assert len(compared) < 500
