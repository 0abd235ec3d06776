from hilo.consolidate import late_labels
from hilo.memory.projects.catalog import Projects
from tests.support.cli import hilo
from tests.support.repositories import repository, say_in


def test_what_an_earlier_release_stored_gets_its_project_at_the_next_command(agent, db, monkeypatch):
    monkeypatch.setattr(late_labels, "_MESSAGES_PER_WRITE", 2)
    monkeypatch.chdir(web := repository("site", "git@github.com:acme/web.git"))
    for folder in (web, "/gone/api/.worktrees/1", web.parent):
        sessions = say_in(folder, f"Said in {folder}.")
    hilo("source", "add", "claude-code", sessions)
    hilo("capture")
    hilo("handover", "write", "--objective", "Ship", "--next", "Test")
    db.executescript(
        "UPDATE messages SET project = NULL; UPDATE handovers SET project = NULL; DELETE FROM project_sightings;"
        " DELETE FROM projects; INSERT INTO unlabelled SELECT max(seq) FROM messages"
    )
    hilo("recent")
    labelled = "SELECT workspace, name FROM {} AS it LEFT JOIN projects ON projects.id = it.project"
    assert dict(db.execute(labelled.format("messages")).fetchall()) == {
        str(web): "web",
        "/gone/api/.worktrees/1": "api",
        str(web.parent): None,
    }
    assert dict(db.execute(labelled.format("handovers")).fetchall()) == {str(web): "web"}
    assert Projects.load(db).by_folder_name["Said in .worktrees/1"].name == "api"
    assert db.execute("SELECT * FROM unlabelled").fetchall() == []
