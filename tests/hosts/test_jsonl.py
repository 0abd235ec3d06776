import json
from datetime import UTC, datetime

import pytest

from hilo.actions.conversations.capture import capture
from hilo.capture.readers import lines as line_reader
from hilo.capture.storable import MAX_MESSAGE_CHARS
from tests.capture.records import append, lines, numbered, plain, stored, texts, write
from tests.support.homes import make_agent

CLEAN = lines(plain(1), plain(2))
KEY = "ghp_" + "u8Jq3ZrT5vLm9XcB2nWd7KpA4sYe6HfG1oRi"
LATER = "2026-03-10T09:00:00Z"


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + CLEAN,
        b"\xef\xbb\xbf" + lines(plain(1)) + b"\xef\xbb\xbf" + lines(plain(2)),
        CLEAN.replace(b"\n", b"\r\n"),
        b"\n" + CLEAN.replace(b"\n", b"\n  \r\n"),
        CLEAN.rstrip(),
        CLEAN.replace(b'"user"', b'" User"').replace(b'"text"', b'"Text"').replace(b'"id"', b'"ID"'),
        lines(plain(1, role="human", extra=[1]), plain(3, role="tool"), plain(4, ""), plain(2, user=None)),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(agent, chat, content):
    write(chat, content)
    assert capture(agent).warnings == []
    assert [(it.id, it.role, it.text) for it in stored(agent)] == [(f"m{n}", "user", f"message {n}") for n in (1, 2)]


@pytest.mark.parametrize(
    "at",
    [
        "2026-03-09T14:02:00",
        "2026-03-09 14:02",
        "2026-03-09t13:02:00z",
        "2026-03-09 13:02:00 UTC",
        "2026-03-09T05:02:00.000000000-0800",
        1773061320,
        1773061320000,
    ],
)
def test_times_without_a_zone_are_in_the_agents(home, chat, at):
    agent = make_agent(home, timezone="Europe/Madrid")
    write(chat, plain(1, at=at))
    capture(agent)
    assert stored(agent)[0].at == datetime(2026, 3, 9, 13, 2, tzinfo=UTC)


def test_numbers_serve_as_ids_and_names(agent, chat):
    write(chat, plain(1, 42, id=0, conversation=7.0, user=12, workspace="shop"), plain(1, 42, id="0", conversation="7"))
    capture(agent)
    [it] = stored(agent)
    assert (it.id, it.conversation, it.text, it.user, it.workspace) == ("0", "7", "42", "12", "shop")


def test_an_id_may_repeat_across_conversations_and_after_a_restart(agent, chat):
    write(chat, plain(1, "a"), plain(1, "b", conversation="d"), plain(1, "c", at=LATER), plain(1, "d", role="agent"))
    assert capture(agent).warnings == []
    capture(agent, reread=True)
    assert texts(agent) == ["a", "b", "c", "d"]


def test_copies_are_known_in_another_conversation_or_with_another_time(agent, chat):
    write(chat, plain(1), plain(1, conversation="fork"), plain(1, at=LATER))
    assert capture(agent).messages == 1


def test_changed_words_keep_the_first_version_and_say_so(agent, chat):
    write(chat, plain(1), plain(1, "edited"))
    [warning] = capture(agent).warnings
    assert warning.startswith(f"{chat}:2 has the id and time of a stored message")
    assert texts(agent) == numbered(1)


def test_half_a_surrogate_pair_is_replaced_everywhere(agent, chat):
    write(chat, plain(1, "cut \ud83d, whole 🙂, nul \0", id="\udc00", conversation="\ud83d", workspace="/\ud83d\0"))
    assert capture(agent).warnings == []
    assert texts(agent) == ["cut \ufffd, whole 🙂, nul \ufffd"]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (b'{"id": "m9", "te\n', "is not valid JSON"),
        (b"[" * 100_000 + b"\n", "is not valid JSON"),
        (b"[1]\n", "is not a JSON object"),
        (b"null\n", "is not a JSON object"),
        (b'{"text": "caf\xe9"}\n', "is not UTF-8"),
        (plain(9, role="narrator"), "has an unknown role"),
        (plain(9, conversation=None), "has no `conversation`"),
        (plain(9, ["a"]), "has something other than text"),
        (plain(9, at="03/09/2026"), "has an `at` that is not"),
        (plain(9, at="0001-01-01T00:00:00+01:00"), "has an `at` that is not"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_line_gives_one_warning_and_loses_no_other(agent, chat, bad, cause):
    write(chat, plain(1), b"\n", bad, plain(2))
    [warning] = capture(agent).warnings
    assert warning.startswith(f"{chat}:3 {cause}")
    append(chat, plain(3))
    assert capture(agent).warnings == []
    assert texts(agent) == numbered(1, 2, 3)


def test_a_file_of_bad_lines_gives_a_bounded_number_of_warnings(agent, chat):
    write(chat, b"id,text\n" * 500)
    warnings = capture(agent).warnings
    assert len(warnings) == 21
    assert "480 more lines" in warnings[-1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.decode().encode("utf-16"), "UTF-16"),
        (CLEAN.replace(b"\n", b"\r"), "not CR"),
        (json.dumps([plain(1)]).encode(), "one JSON array"),
    ],
)
def test_a_wholly_unreadable_file_names_the_cause_and_is_read_once_mended(agent, chat, content, cause):
    write(chat, content)
    [warning] = capture(agent).warnings
    assert cause in warning
    write(chat, CLEAN)
    assert capture(agent).messages == 2


def test_a_line_past_the_limit_is_passed_over(agent, chat, monkeypatch):
    monkeypatch.setattr(line_reader, "MAX_LINE_BYTES", 1000)
    write(chat, plain(1), plain(9, "x" * 5000), plain(2))
    [warning] = capture(agent).warnings
    assert warning.startswith(f"{chat}:2 is above 1,000 bytes")
    append(chat, plain(3))
    capture(agent)
    assert texts(agent) == numbered(1, 2, 3)


def test_a_huge_message_keeps_both_ends_and_no_part_of_a_credential_at_the_cut(agent, chat):
    head = "First decision. ".ljust(499_880, ".")
    write(chat, plain(1, f"{head} {KEY} {'word ' * 200_000}Last decision."))
    [warning] = capture(agent).warnings
    [text] = texts(agent)
    assert f"{chat}:1 holds a message above 1,000,000 characters" in warning
    assert text.startswith("First decision.")
    assert text.endswith("Last decision.")
    assert "characters from the middle of this message" in text
    assert len(text) <= MAX_MESSAGE_CHARS
    assert KEY[:10] not in text


def test_no_credential_reaches_the_database_or_a_warning(agent, chat):
    other = KEY[:-4] + "Zq7x"
    everywhere = plain(1, f"Deploy with {KEY} today.", id=KEY, conversation=KEY, workspace=KEY, user=KEY)
    write(chat, everywhere, plain(2, conversation=other), plain(3, at=KEY), json.dumps(KEY).encode() + b"\n")
    result = capture(agent)
    first, second = stored(agent)
    assert first.text.startswith("Deploy with ")
    assert first.conversation != second.conversation
    assert KEY[4:20].encode() not in agent.home.database_file.read_bytes() + repr(result).encode()
