import pytest

from hilo.capture.steps import making
from hilo.capture.steps.step import Step

RELATION = 'ERROR: relation "ledger_rows" does not exist'
TRACEBACK = """Traceback (most recent call last):
  File "sync.py", line 3, in <module>
    fetch("heron", on_error=missing) or quit
KeyError: 'region'"""
# Each line would be kept if a build had printed it.
CONTENTS = "ERROR: heron could not be found\n12 passed for heron\nThe owner wants heron in all reports"


@pytest.mark.parametrize(
    ("command", "code", "printed", "text"),
    [
        ("make migrate", 2, f"psql -f up.sql\n\x1b[31m{RELATION}\x1b[0m\r\n", f"failed (exit 2)\n! {RELATION}"),
        ("make migrate 2>&1 | tail -5", 0, RELATION, f"failed\n! {RELATION}"),
        ("make migrate", 0, RELATION, "ok"),
        ("pytest -q | tail -2", 0, "test_error PASSED\n14 passed in 0.3s", "ok\n> 14 passed in 0.3s"),
        ("python sync.py", 1, TRACEBACK, "failed (exit 1)\n! KeyError: 'region'"),
        (
            "cc a.c",
            1,
            "a.c:1:5: error: no type\n  int invalid = heron;\n      ^~~",
            "failed (exit 1)\n! a.c:1:5: error: no type",
        ),
        ("psql", 1, "Die Tabelle fehlt leider", "failed (exit 1)\n! Die Tabelle fehlt leider"),
        ("python --version", 0, "Python 3.12.1", "ok\n> Python 3.12.1"),
        ("git commit -m 'Add it' && git log -1", 0, "[main 1a2b3c4] Add it\nheron", "ok\n> [main 1a2b3c4] Add it"),
        ("gh pr create --fill", 0, "https://git.test/a/b/pull/7", "ok\n> https://git.test/a/b/pull/7"),
        ("yq . a.yml", 127, "sh: yq: command not found", "failed (exit 127)\n! sh: yq: command not found"),
        ("./sign-in.sh", 1, "Your token is heron", "failed (exit 1)"),
        ("./sign-in.sh", 0, "Your token is heron", "ok"),
    ],
)
def test_a_step_has_the_outcome_and_the_telling_lines(command, code, printed, text):
    step = making.of_exit(command, code, printed, "ran")
    assert step.text == f"$ {command}\n{text}"
    assert Step.parse(step.text) == step


@pytest.mark.parametrize(
    "command",
    [
        "cat .env",
        "cd src && ls -la | head",
        "git -C /srv/shop diff HEAD~1",
        "sed -n 1,20p a.py; rg 'a|b' src",
        "bash -lc 'git status && git log -3'",
        "find . -name '*.py' | xargs grep heron",
        "hilo search heron",
        "echo $TOKEN",
        "",
    ],
)
def test_reading_and_listing_make_no_step(command):
    assert making.of_command(command, "failed", CONTENTS, 1) is None


@pytest.mark.parametrize("code", [0, 1])
@pytest.mark.parametrize(
    "command",
    [
        "make && cat notes.txt",
        "make; echo $SECRET",
        "curl -s https://example.test | head",
        "gh issue view 7",
        "gh auth token",
        "./show-notes.sh | head",
        "uv run python scripts/dump_config.py 2>&1 | tail",
        "make logs | tail",
        "docker compose -f dev.yml logs web | tail",
        "uv run hilo search queue && make",
        "docker exec web cat /etc/app.conf",
        "python3 -c 'print(open(\"notes.txt\").read())'",
        "python3 - <<'PY'\nprint('heron')\nPY",
        "node -e \"\nconsole.log('heron')\n\"",
        "cat > notes.txt <<-EOF\n\theron\n\tEOF\ncat notes.txt",
        "git add . && cat > a.txt <<EOF\nheron\nEOF\ncat a.txt",
        "echo 'heron' >> a.txt && head a.txt",
        "printf heron | tee a.txt; cat a.txt",
        "sh -c 'echo heron > a.txt; cat a.txt'",
        "psql <<< 'heron'; cat a.txt",
        "deploy --note '<private>heron</private>'; cat a.txt",
    ],
)
def test_no_file_page_secret_or_memory_gets_into_a_step(command, code):
    assert "heron" not in making.of_exit(command, code, CONTENTS, "ran").text


@pytest.mark.parametrize(
    "command", ["python report.py notes.txt | head", "./x.sh a.log; true", "sqlite3 a.db 'select * from t' | head"]
)
def test_what_a_script_or_a_query_shows_is_no_failure_but_its_own_failure_is(command):
    assert making.of_exit(command, 0, CONTENTS, "ran").text == f"$ {command}\nok"
    assert making.of_exit(command, 1, RELATION, "ran").errors == (RELATION,)


@pytest.mark.parametrize(
    ("command", "printed", "purpose"),
    [
        ("git commit -m 'Add it <private>heron'", "[main 1a2b3c4] Add it <private>heron", ""),
        ("git commit -F - <<EOF\nAdd it\n<PRIVATE>\nheron\nEOF", "", ""),
        ("make", "<private>\nerror: heron is missing\n</private>", ""),
        ("make", f"error: <private>heron {'word ' * 200}</private>", f"<private>heron {'word ' * 99}</private>"),
    ],
)
def test_private_text_is_in_no_part_of_a_step(command, printed, purpose):
    assert "heron" not in making.of_command(command, "failed", printed, 1, purpose).text


def test_a_commits_message_is_kept_without_its_trailers():
    command = "git commit -m \"$(cat <<'EOF'\nAdd the queue\n\nMail was slow.\nCo-Authored-By: A <a@b.test>\nEOF\n)\""
    assert making.of_command(command, "ok").message == ("Add the queue", "Mail was slow.")


def test_a_step_is_bounded_and_never_cut_inside_a_word():
    printed = "".join(f"error: part {number} {'word ' * 900}\n" for number in range(500))
    step = making.of_command("make " + "target " * 5_000, "failed", printed)
    assert len(step.text) < 2_200
    assert step.command.endswith("target …") and "part 499 " in step.errors[-1]


@pytest.mark.parametrize(
    "step", [making.of_edit(["/a/b.py", "/c.py"], "/a"), making.of_link("https://git.test/pull/1")]
)
def test_edits_and_links_are_read_back(step):
    assert Step.parse(step.text) == step and Step.parse("") is None
