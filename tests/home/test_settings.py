import pytest
import yaml

from hilo.home.settings import AgentSettings, agent_settings
from tests.support.cli import hilo
from tests.support.credentials import fake_api_key
from tests.support.homes import make_agent


def settings_from(home, text):
    home.agent_file("scout").write_bytes(text.encode())
    return agent_settings(home, "scout")


def test_a_new_agent_has_every_value_written_out(home):
    hilo("agent", "add", "scout")
    written = yaml.safe_load(home.agent_file("scout").read_text())
    assert written.keys() == AgentSettings().as_json().keys()
    expected = {"connection": "claude-api", "schedule": "03:00", "batch_limit": 8, "batch_chars": 60_000}
    assert expected.items() <= written.items()


@pytest.mark.parametrize(
    "text",
    [
        "connection: extractive\nschedule: 12:30\ntimezone: Europe/Madrid\nbatch_chars: 50000\npaused: true\n",
        "\ufeff---\r\n\r\nConnection: Extractive \r\nschedule: '12:30'\r\ntimezone: europe/madrid\r\n"
        "batch-chars: 50,000 # less\r\npaused: Yes\r\nmodel:\r\n",
    ],
)
def test_a_file_as_people_save_it(home, agent, text):
    found = settings_from(home, text)
    assert (found.connection, found.schedule, found.timezone) == ("extractive", "12:30", "Europe/Madrid")
    assert (found.batch_chars, found.paused, found.model) == (50_000, True, "claude-sonnet-5-6")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("batch_limt: 3", "did you mean batch_limit"),
        ("batch_limit: 0", "batch_limit is wrong"),
        ("timezone: Mars/Base", "zone name"),
        ("schedule: 25:00", "no time of day"),
        ("schedule: '61 3 * * *'", "schedule is wrong"),
        ("paused: true\npaused: false", "agent.yaml:2 sets paused a second time"),
        ("model: [", "not valid YAML"),
        ("just words", "holds no settings"),
        ("model: " + "[" * 5000, "not valid YAML"),
        ("model: {a: b}", "model is wrong"),
    ],
)
def test_wrong_settings_get_one_line(home, agent, text, cause):
    home.agent_file("scout").write_text(text)
    error = hilo("consolidate", code=1).err
    assert cause in error and "agent.yaml" in error and error.count("\n") == 1


def test_set_changes_only_the_named_agents_and_keys(home):
    for name in "abc":
        make_agent(home, name)
    home.agent_file("a").write_text("# mine\nbatch_limit: 3  # few\nrenewal: false\n")
    hilo("agent", "set", "a", "b", "batch_limit=5", "schedule=4pm")
    hilo("agent", "add", "d")
    assert home.agent_file("a").read_text() == '# mine\nbatch_limit: 5  # few\nrenewal: false\nschedule: "16:00"\n'
    assert [agent_settings(home, name).batch_limit for name in "abcd"] == [5, 5, 8, 8]


def test_set_changes_all_or_none(home, agent):
    before = home.agent_file("scout").read_text()
    assert "no agent named 'ghost'" in hilo("agent", "set", "scout", "ghost", "paused=true", code=1).err
    hilo("agent", "set", "scout", "paused=true", "batch_limit=many", code=2)
    assert home.agent_file("scout").read_text() == before


def test_set_can_mend_a_wrong_value(home, agent):
    home.agent_file("scout").write_text("batch_limit: many\n")
    hilo("agent", "set", "scout", "batch_limit=")
    assert agent_settings(home, "scout").batch_limit == 8


def test_a_key_pasted_as_a_setting_is_neither_saved_nor_shown(home, agent):
    key = fake_api_key()
    assert key not in hilo("agent", "set", "scout", f"api_key_env={key}", code=2).err
    assert key not in home.agent_file("scout").read_text()


def test_a_remote_embedder_is_disclosed_before_it_is_enabled(home, agent):
    change = ("agent", "set", "scout", "embedder=openai")
    assert "will be sent to" in hilo(*change, terminal=True, stdin="n\n", code=1).err
    assert agent_settings(home, "scout").embedder == "local"
    assert "will be sent to" in hilo(*change).err
    assert agent_settings(home, "scout").embedder_model == "text-embedding-3-small"


EMPTIED = ["", " \r\n\n", "\ufeff", "\ufeff# what consolidates\r\n"]


@pytest.mark.parametrize("text", [*EMPTIED, "# what consolidates\nconnection: "])
def test_an_emptied_agent_file_does_not_become_the_paid_default(home, agent, text):
    home.agent_file("scout").write_bytes(text.encode())
    assert "agent.yaml is empty" in hilo("status", code=1).out
    for command in (["consolidate"], ["agent", "set", "scout", "paused=true"]):
        assert "hilo agent set scout connection=" in hilo(*command, code=1).err
    hilo("agent", "set", "scout", "connection=extractive")
    assert agent_settings(home, "scout").connection == "extractive"


def test_an_agent_whose_file_is_deleted_does_not_just_vanish(home, agent, tmp_path):
    hilo("remember", "The kiln is cold.")
    (agent.tree.root / "agent.yaml").unlink()
    assert "scout/agent.yaml is missing" in hilo("status", code=1).out
    agent.tree.root.rename(tmp_path / "scout")
    hilo("status")


def test_a_file_that_leaves_out_the_connection_keeps_its_meaning(home, agent):
    assert settings_from(home, "paused: true").connection == "claude-api"


@pytest.mark.parametrize("text", [*EMPTIED, "{}"])
def test_nor_do_the_other_settings_files_take_their_defaults(home, agent, text):
    hilo("workspace", "add", "shop", "scout")
    (home.root / "workspaces/shop/workspace.yaml").write_bytes(text.encode())
    assert "workspace.yaml is empty" in hilo("status", code=1).out
    home.config_file.write_bytes(text.encode())
    for command in (["status"], ["backup"], ["init"], ["config", "set", "daily_tokens=5"]):
        assert "config.yaml is empty" in hilo(*command, code=1).err
    home.config_file.unlink()
    hilo("init")


@pytest.mark.parametrize("line", ["0 3 31 2 *", "0 3 30,31 feb *", "0 3 31 4,6,9,11 *", "0 3 30 2 */2"])
def test_a_schedule_that_never_comes_due_is_refused(home, agent, line):
    assert "never comes due" in hilo("agent", "set", "scout", f"schedule={line}", code=2).err
    assert "never comes due" in hilo("config", "set", f"report_schedule={line}", code=2).err
    assert settings_from(home, f"schedule: {line}").schedule == line
    home.config_file.write_text(f"report_schedule: {line}")
    assert hilo("status", code=1).out.count("never comes due") == 2
    hilo("agent", "set", "scout", "paused=true")


@pytest.mark.parametrize("line", ["0 3 29 2 *", "0 3 31 2 mon", "0 3 31 2,3 *", "0 3 29 2 */7"])
def test_a_rare_schedule_is_taken(home, agent, line):
    hilo("agent", "set", "scout", f"schedule={line}")
    hilo("status")
