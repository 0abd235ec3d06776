"""Each kind of caller gets the conversations that are its own, by every way in, and no trace of the others."""

import json
import re
import uuid

import httpx2
import pytest

import hilo as library
from hilo import clock
from hilo.actions.notes.search import WarmSearchers
from hilo.errors import HiloError
from hilo.home import daemon_link
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.homes import make_agent
from tests.support.hooks import hook
from tests.support.mcp_client import tools_of
from tests.support.work_sessions import asked, failed, ran, work_in

pytestmark = pytest.mark.agent(semantic=False, connection="extractive")


def talk(agent, name, **fields):
    """A prompt and a reply. The reply names no user, as in most hosts."""
    say(agent, f"How hot is the kiln, zq{name}zq?", conversation=name, **fields)
    fields.pop("user", None)
    say(agent, f"The kiln is warm, zq{name}zq.", conversation=name, role="assistant", **fields)


@pytest.fixture
def everyone(agent, shop):
    talk(agent, "owner", workspace=str(shop.parent / "elsewhere"))
    talk(agent, "shop", workspace=str(shop))
    talk(agent, "robin", user="tg:41")
    talk(agent, "robinshop", user="robin", workspace=str(shop))
    talk(agent, "sam", user="sam")
    talk(agent, "visitor", user="tg:99", workspace=str(shop))
    hilo("capture", "-a", "scout")


def heard(*texts):
    return set(re.findall(r"zq([a-z]+)zq", str(texts)))


def by_tools(agent, **caller):
    """What search, the timeline and guessed citations give. All three have to agree."""
    call = tools_of(agent, **caller)
    found = heard(call("search", query="kiln", limit=50))
    assert heard(call("browse", view="conversations")) == found
    assert heard([call("read", path=f"message:{seq}") for seq in range(2, 13, 2)]) == found
    return found


@pytest.mark.parametrize(
    ("caller", "expected"),
    [
        ({}, {"owner"}),
        ({"workspace": "shop"}, {"owner", "shop", "visitor"}),
        ({"workspace": "lab", "user": "robin"}, {"robin"}),
        ({"workspace": "shop", "user": "tg:41"}, {"robin", "robinshop", "shop"}),
        ({"workspace": "shop", "user": "tg:99"}, {"shop"}),
        ({"user": ""}, set()),
        ({"workspace": "shop", "user": "sam", "host": "hermes"}, set()),
    ],
)
def test_a_session_hears_its_own_trees(agent, everyone, caller, expected):
    assert by_tools(agent, **caller) == expected


def test_commands_follow_the_same_rules_and_a_guess_tells_nothing(everyone):
    def run(*words, code=0):
        return hilo(*words, "-a", "scout", "--user", "sam", code=code)

    assert heard(run("conversation", "list").out) == heard(run("search", "kiln").out) == {"sam"}
    assert run("read", "message:1", code=1).err == run("read", "message:999", code=1).err.replace("999", "1")
    barred, missing = (run("conversation", "show", it, code=1).err.replace(it, "") for it in ("robi", "nobody"))
    assert barred == missing
    for form in ("{}", '"{}"', "kiln {}"):
        barred, missing = (str(run("search", form.format(it))).replace(it, "") for it in ("zqownerzq", "zqthornzq"))
        assert barred == missing
    assert heard(hilo("search", "kiln", "-a", "scout", "--workspace", "shop", "--tree", "workspace").out) == {"shop"}
    assert heard(hilo("search", "kiln", "-a", "pilot", "--workspace", "shop").out) == set()


def test_in_one_conversation_each_speaker_has_their_own_turns(agent, shop):
    for name in ("robin", "sam"):
        say(agent, f"The kiln, zq{name}zq?", user=name)
        say(agent, f"Warm, zq{name}zq.", role="assistant")
    hilo("capture", "-a", "scout")
    assert heard(hilo("read", "message:4", "-a", "scout", "--user", "sam").out) == {"sam"}
    assert heard(hilo("conversation", "show", "c1", "-a", "scout", "--user", "robin").out) == {"robin"}


def test_the_user_that_a_hook_was_told_owns_the_messages(agent, shop):
    hook(agent, "prompt", "--user", "sam", session_id="told", prompt="Hello")
    say(agent, "The kiln is hot, zqsamzq.", conversation="told", at=clock.stamp())
    hilo("capture", "-a", "scout")
    listed = [heard(hilo("conversation", "list", "-a", "scout", *flags).out) for flags in ((), ("--user", "sam"))]
    assert listed == [set(), {"sam"}]


def test_access_that_is_taken_away_or_in_doubt_is_gone(home, agent, shop, everyone):
    hilo("consolidate", "-a", "scout")
    hilo("workspace", "leave", "shop", "scout")
    hilo("user", "revoke", "robin", "scout")
    assert heard(tools_of(agent, folder=str(shop))("search", query="kiln")) == {"owner"}
    assert heard(tools_of(agent, user="robin")("search", query="kiln")) == set()
    (home.root / "users" / "sam" / "user.yaml").write_text("agents: [")
    assert heard(tools_of(agent)("search", query="kiln")) == set()
    assert "user.yaml" in hilo("conversation", "list", "-a", "scout", code=1).err


def test_a_shared_host_is_off_until_it_is_turned_on(agent):
    talk(agent, "owner")
    hilo("capture")
    said = tools_of(agent, host="openclaw")("search", query="kiln", scope="conversations").content[0].text
    assert "conversation_hosts" in said and heard(said) == set()
    assert "use any of" in hilo("agent", "set", "scout", "conversation_hosts=slack", code=None).err
    hilo("agent", "set", "scout", "conversation_hosts=OpenClaw,codex")
    found = [heard(tools_of(agent, host=it)("search", query="kiln")) for it in ("openclaw", "hermes", "claude-code")]
    assert found == [{"owner"}, set(), {"owner"}]


def test_a_python_host_with_users_gives_each_only_their_own(home, everyone):
    def found(user):
        with library.open(agent="scout", workspace="shop", user=user) as memory:
            hits = memory.search("kiln").conversations
            assert heard([memory.read(it.citation).text for it in hits]) == heard(hits)
            if user:
                with pytest.raises(HiloError):
                    memory.read("message:1")
            return heard(hits)

    assert found(None) == {"owner", "shop", "visitor"}
    assert [found(lambda it=it: it) for it in ("robin", "tg:99", None)] == [{"robin", "robinshop"}, set(), set()]
    hilo("agent", "set", "scout", "conversation_hosts=python")
    assert found(lambda: "sam") == {"sam", "shop"}


def http_of(fleet, token):
    return httpx2.Client(
        base_url=f"{fleet.url}/api/v1/agents/scout", headers={"Authorization": f"Bearer {token}"}, verify=False
    )


def by_token(fleet, token, **query):
    with http_of(fleet, token) as http:
        found = heard(http.post("/search", json={"query": "kiln"}, params=query).text)
        assert heard(http.post("/read", json={"path": "message:1"}, params=query).text) == found
        return found


def test_a_token_needs_the_flag_with_or_without_the_daemon(home, agent, fleet, node):
    talk(agent, "owner")
    hilo("capture", "-a", "scout")
    token = hilo("computer", "add", "desk", "scout", "--conversations").out.strip()
    assert "with conversations" in hilo("computer", "list").out

    def callers():
        local = [heard(tools_of(agent, host=it)("search", query="kiln")) for it in (None, "hermes")]
        limited = [by_token(fleet, token, **it) for it in ({"host": "hermes"}, {"user": "tg:99"})]
        return [by_token(fleet, token), local[0]], [by_token(fleet, fleet.token), local[1], *limited]

    assert callers() == ([{"owner"}] * 2, [set()] * 4)
    assert heard(fleet.there("search", "kiln", "-a", "scout").out) == set()
    node.start()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("hilo.actions.notes.search._DAEMON_WAIT", 60)
        patch.delattr(WarmSearchers, "search")  # so that only the daemon can answer
        assert callers() == ([{"owner"}] * 2, [set()] * 4)
    released = daemon_link.ask(home, "search", 60, agent="scout", query="kiln", scope="all", limit=10)
    assert released and heard(json.dumps(released)) == set()
    assert by_token(fleet, hilo("computer", "add", "desk", "scout").out.strip()) == set()


def test_a_client_with_the_flag_searches_and_reads_but_not_for_a_shared_host(agent, fleet):
    talk(agent, "owner")
    hilo("capture", "-a", "scout")
    assert fleet.there("read", "message:1", "-a", "scout", code=1)
    fleet.there("join", fleet.url, stdin=hilo("computer", "add", "laptop", "scout", "nomad", "--conversations").out)
    assert [heard(fleet.there(*it, "-a", "scout").out) for it in (("search", "kiln"), ("read", "message:1"))] == [
        {"owner"}
    ] * 2
    found = [heard(tools_of(fleet.agent(), host=it)("browse", view="conversations")) for it in ("codex", "hermes")]
    assert found == [{"owner"}, set()]


def test_the_digest_and_the_hint_are_pushed_only_to_who_may_read_them(agent, fleet, tmp_path):
    (web := tmp_path / "web").mkdir()
    error = 'ERROR: relation "ledger_rows" does not exist'
    fix = ran("make zqownerzq && make migrate")
    work_in(agent, str(web), asked("Migrate the zqownerzq ledger."), failed("make migrate", error), fix)
    trusted = hilo("computer", "add", "desk", "scout", "--conversations").out.strip()

    def pushed(token, host, **query):
        said = {"session": uuid.uuid4().hex, "folder": str(web), "prompt": "", "source": "startup"}
        said |= {"command": "make migrate", "error": f"Exit code 2\n{error}"}
        with http_of(fleet, token) as http:
            calls = ({"event": it, "harness": host, "said": said} for it in ("session-start", "tool-failure"))
            return [
                heard(http.post("/hooks", json=it, params={"folder": str(web), **query}).json()["text"]) for it in calls
            ]

    assert pushed(trusted, "claude-code") == [{"owner"}] * 2
    barred = pushed(fleet.token, "claude-code"), pushed(trusted, "hermes"), pushed(trusted, "claude-code", user="tg:99")
    assert barred == ([set()] * 2,) * 3


def test_an_excluded_projects_conversations_go_to_nobody(home, agent, tmp_path):
    (tmp_path / "secret" / ".git").mkdir(parents=True)
    talk(agent, "owner")
    talk(agent, "secret", workspace=str(tmp_path / "secret"))
    hilo("capture")
    assert heard(hilo("search", "kiln").out) == {"owner", "secret"}
    hilo("project", "exclude", "secret")
    assert by_tools(make_agent(home, semantic=False)) == {"owner"}
    assert len(hilo("conversation", "remove", "--project", "secret", "--yes", "--json").json["conversations"]) == 1
