from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from hilo.actions.conversations import sources as actions
from hilo.actions.conversations.capture import capture
from hilo.actions.conversations.sources import add_source, list_sources, parse_since
from hilo.capture.messages import Estimate, pending_count
from hilo.capture.sources import forget_agent
from hilo.consolidate.runs import oldest_pending_at
from hilo.errors import HiloError, UsageError
from tests.capture.records import append, numbered, plain, texts, write
from tests.support.homes import make_agent


@pytest.fixture
def history(folder, set_clock):
    """One message in each of January, February and March, seen from 10 March."""
    set_clock("2026-03-10T12:00:00Z")
    write(folder / "old.jsonl", *(plain(n, conversation=f"c{n}", at=f"2026-0{n}-05T00:00:00Z") for n in (1, 2, 3)))
    return folder


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("14d", "2026-02-24T12:00Z"),
        (" 2 Weeks", "2026-02-24T12:00Z"),
        ("36H", "2026-03-09T00:00Z"),
        ("2026-03-01", "2026-02-28T23:00Z"),
        ("2026/03/01", "2026-02-28T23:00Z"),
        ("2026-03-01T08:00Z", "2026-03-01T08:00Z"),
        ("ALL", None),
    ],
)
def test_since_is_an_age_a_date_or_all(set_clock, text, moment):
    set_clock("2026-03-10T12:00:00Z")
    assert parse_since(text, ZoneInfo("Europe/Madrid")) == (moment and datetime.fromisoformat(moment))


@pytest.mark.parametrize("text", ["", "14", "3m", "-2d", "01/02/2026", "2026-02-30"])
def test_an_unclear_since_is_refused(text):
    with pytest.raises(UsageError, match="such as 14d"):
        parse_since(text)


def test_a_new_source_takes_two_weeks_and_counts_the_rest_without_storing(agent, history):
    added = add_source(agent, "jsonl", history)
    assert (added.taken, added.older) == (Estimate(1, 9, 1), Estimate(2, 18, 2))
    assert texts(agent) == []
    assert capture(agent).messages == 1


def test_widening_adds_what_was_estimated(agent, history):
    add_source(agent, "jsonl", history)
    capture(agent)
    assert actions.estimate_since(agent, "2026-02-01") == Estimate(1, 9, 1)
    assert actions.estimate_since(agent, "all") == Estimate(2, 18, 2)
    assert capture(agent).messages == 0
    assert actions.widen_since(agent, "1d") == []
    actions.widen_since(agent, "2026-02-01")
    capture(agent)
    assert texts(agent) == numbered(3, 2)
    assert actions.estimate_since(agent, "2026-02-01") == Estimate()


def test_adding_again_widens_and_keeps_exclusions(agent, history):
    add_source(agent, "jsonl", history, exclude=[history])
    capture(agent)
    again = add_source(agent, "JSONL", f"{history}/", since="all")
    assert (again.is_new, again.taken.messages) == (False, 2)
    add_source(agent, "jsonl", history)
    [source] = list_sources(agent)
    assert (source.since, source.exclude) == (None, (history,))
    assert capture(agent).messages == 2


@pytest.mark.parametrize(
    ("harness", "name", "cause"),
    [("emacs", "", "no host named"), ("jsonl", "typo", "no file or folder")],
)
def test_a_wrong_source_is_not_saved(agent, folder, harness, name, cause):
    with pytest.raises(HiloError, match=cause):
        add_source(agent, harness, folder / name)
    assert list_sources(agent) == []


@pytest.mark.parametrize(("discard", "taken"), [(False, (1, 2, 3)), (True, (1, 3))])
def test_resuming_catches_up_unless_the_pause_is_discarded(agent, chat, set_clock, discard, taken):
    write(chat, plain(1, at="2026-03-10T09:00Z"))
    set_clock("2026-03-10T10:00:00Z")
    actions.pause_source(agent)
    append(chat, plain(2, at="2026-03-10T11:00Z"))
    set_clock("2026-03-10T12:00:00Z")
    actions.pause_source(agent)
    assert capture(agent).messages == 0
    actions.resume_source(agent, discard=discard)
    append(chat, plain(3, at="2026-03-10T13:00Z"))
    capture(agent)
    capture(agent, reread=True)
    assert texts(agent) == numbered(*taken)


def test_a_missing_folder_stands_as_a_problem_until_it_is_back(agent, folder, chat):
    write(chat, plain(1))
    capture(agent)
    away = folder.rename(folder.with_name("away"))
    [problem] = list_sources(agent)[0].problems
    assert problem.startswith(f"{folder} is missing.")
    assert capture(agent).warnings == [problem]
    away.rename(folder)
    assert list_sources(agent)[0].problems == ()
    assert capture(agent).files == 0


def test_removing_a_source_keeps_its_messages_and_needs_a_clear_choice(agent, folder, chat):
    write(chat, plain(1))
    add_source(agent, "jsonl", chat, since="all")
    assert capture(agent).messages == 1
    with pytest.raises(UsageError, match="2 sources fit"):
        actions.remove_source(agent, "jsonl")
    actions.remove_source(agent, folder)
    assert [source.path for source in list_sources(agent)] == [chat]
    assert texts(agent) == numbered(1)


def test_each_agent_has_its_own_log(home, agent, history, db):
    other = make_agent(home, "other")
    for each in (agent, other):
        add_source(each, "jsonl", history, since="all")
        assert capture(each).messages == 3
    forget_agent(db, "other")
    assert (list_sources(other), pending_count(db, "other"), oldest_pending_at(db, "other")) == ([], 0, None)
    db.execute("UPDATE messages SET state = iif(id = 'm1', 'covered', 'frozen') WHERE id <> 'm3'")
    assert pending_count(db, "scout") == 2
    assert oldest_pending_at(db, "scout") == datetime(2026, 2, 5, tzinfo=UTC)
