import sqlite3
from contextlib import closing

from hilo.actions.backup import outcomes
from hilo.actions.health import outbox
from hilo.consolidate.runs import formation_states
from hilo.home import database, failures
from hilo.home.layout import Home
from tests.compatibility.test_homes import unpack
from tests.support.cli import hilo

AT = "2026-03-01T04:00:00.000+00:00"


def released_home(tmp_path, rows):
    stored, root = unpack("5183584", tmp_path)
    stored.rename(root)
    with closing(sqlite3.connect(root / "org.sqlite3")) as db:
        db.executescript(f"DELETE FROM backup_steps; DELETE FROM formation_states; {rows}")
    return Home(root)


def test_a_released_home_keeps_its_failures(tmp_path):
    home = released_home(
        tmp_path,
        f"""INSERT OR REPLACE INTO index_failures VALUES ('scout', '{AT}', 'No model.');
        INSERT INTO backup_steps VALUES ('archive', '{AT}', NULL), ('command', '{AT}', 'No rclone.');
        INSERT INTO formation_states VALUES ('scout', '{AT}', 'No key.', 4), ('pilot', NULL, NULL, 0);
        INSERT INTO inbox VALUES (901, '{AT}', 'alert', 'One', ''), (902, '{AT}', 'alert', 'Two', '');
        INSERT INTO outbox VALUES (901, 'a', '{AT}', 'Older.'), (902, 'a', '{AT}', 'No phone.'), (902, 'b', NULL, NULL);
        INSERT INTO failures VALUES ('@sync', '{AT}', 'Revoked.', 0);""",
    )
    hilo("agent", "set", "scout", "connection=claude-api", "formation=true", "decision_model=small")
    status = hilo("status", "-a", "scout", "--json", code=1).json
    told = {it["kind"]: it["text"] for it in [*status["problems"], *status["agents"][0]["problems"]]}
    assert told["index"] == "The index was not refreshed: No model."
    assert (told["backup"], told["delivery"]) == ("No rclone.", "No phone.")
    assert told["decision"] == "The decision model failed 4 times in a row, so rules judge the prompts. No key."
    with database.connect(home) as db:
        assert failures.current(db, failures.SYNCING) == "Revoked."
        assert failures.streak(db, failures.deciding("pilot")) is None
        assert (formation_states.last_start(db, "scout"), outcomes.last_daily_attempt(db)) == (AT, "")
        assert len(outbox.waiting(db)) == 3


def test_a_daily_backup_begun_before_the_upgrade_keeps_its_two_hours(tmp_path, set_clock):
    home = released_home(tmp_path, f"INSERT INTO backup_steps VALUES ('daily', '{AT}', 'Cut off.');")
    set_clock("2026-03-01T05:00:00Z")
    with database.connect(home) as db:
        assert (outcomes.last_daily_attempt(db), outcomes.current_failure(db)) == (AT, None)
        set_clock("2026-03-01T07:00:00Z")
        assert outcomes.current_failure(db) == "Cut off."


def test_a_success_ends_a_streak(db):
    subject = failures.deciding("scout")
    for error in ("Slow.", "Slow.", "No key."):
        failures.count(db, subject, error)
    assert failures.streak(db, subject) == failures.Streak(3, "No key.")
    failures.clear(db, subject)
    failures.count(db, subject, "Slow.")
    assert failures.streak(db, subject) == failures.Streak(1, "Slow.")


def test_a_new_agent_inherits_no_failure(agent, home, db):
    subjects = [of(agent.name) for of in (failures.sending, failures.indexing, failures.deciding)]
    for subject in subjects:
        failures.note(db, subject, "Broken.")
    hilo("agent", "remove", agent.name, "--yes")
    assert [failures.current(db, it) for it in subjects] == [None] * 3
