import pytest

from hilo.consolidate.shown.abridged import abridged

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
