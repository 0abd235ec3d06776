import pytest

from hilo.consolidate.shown.abridged import abridged, is_aside

LOG = "\n".join(f"2026-03-09 10:{n % 60:02}:00 INFO worker took job {n} and finished it" for n in range(200))


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("Perfect! Now let me check the config:", ""),
        ("The cache is stale. Let me clear it.", "The cache is stale."),
        *((it, it) for it in ("Let me know if it fails.", "Let's use Postgres.", "Let me pin it, since 2.0 breaks.")),
    ],
)
def test_narration_goes_and_findings_stay(said, shown):
    assert (abridged("assistant", said), abridged("user", said)) == (shown, said)


@pytest.mark.parametrize("paste", [f"{LOG}\n[db] Error: disk full\n{LOG}", f"```\n{LOG}\nError: disk full\n{LOG}\n```"])
def test_a_paste_keeps_its_ends_and_errors_and_the_words_around_it(paste):
    shown = abridged("user", f"Look:\n{paste}\nNever restart it by day.\n{paste}\nWhy?")
    assert len(shown) < 2_500
    assert all(it in shown for it in ("Look:", "job 0 ", "job 199 ", "disk full", "Never restart it by day.", "Why?"))


@pytest.mark.parametrize(
    "line", ["We ship when it is ready.", "- port: 8200", "我们周二发布。", "Мы выпускаем во вторник."]
)
def test_long_typed_text_stays_whole(line):
    assert abridged("user", text := "\n".join([line] * 500)) == text


def test_a_reply_loses_long_source_code_and_keeps_its_commands():
    commands = "```sh\n" + "make step\n" * 60 + "```"
    shown = abridged("assistant", "**Run** `ls **/*.py`:\n\n```python\n" + "x = 1\n" * 60 + f"```\n{commands}")
    assert (shown.startswith("Run `ls **/*.py`:"), shown.endswith(commands), shown.count("x = 1") < 40) == (True,) * 3


@pytest.mark.parametrize(
    ("reply", "aside"),
    [
        ("Tests pass.", True),
        ("Also update `a.py`:", True),
        ("The cause is the cache.", False),
        ("It uses 8200.", False),
    ],
)
def test_an_aside_has_no_finding(reply, aside):
    assert is_aside(reply) == aside


@pytest.mark.parametrize("start", ["[Image #1] ", "    ", "NOTE: 3 things. "])
def test_typed_words_that_start_like_output_stay_whole(start):
    text = start + "I think the sidebar is too wide on small screens. " * 30
    assert abridged("user", text) == text
