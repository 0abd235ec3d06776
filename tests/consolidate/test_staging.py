"""Consolidation into several trees."""

import pytest

from hilo.actions.runs.consolidate import start
from hilo.memory.tree import Tree
from tests.support.anthropic_server import Reply, batch_of, receipt
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.credentials import fake_api_key
from tests.support.homes import make_agent, write_notes
from tests.support.hooks import hook
from tests.support.nights import sent_to
from tests.support.turns import claim, stubborn

pytestmark = pytest.mark.agent(semantic=False)

DEPLOYS, TERSE = "We decided to deploy the shop on Tuesdays.", "I prefer short answers in British English."
MIXED = f"{DEPLOYS} {TERSE}"


def text_of(home, tree_id):
    tree = Tree(home.root / tree_id)
    return "".join(tree.read(path) for path in sorted(tree.list().notes) if path != "MEMORY.md")


def write(tree, path, content):
    return "write_note", {"tree": tree, "path": path, "content": content}


def filing(*more):
    calls = (write("workspace", "shop.md", f"- {DEPLOYS}\n"), write("agent", "user:me.md", f"- {TERSE}\n"), *more)
    claims = [claim("shop.md", DEPLOYS, DEPLOYS, tree="workspace"), claim("user:me.md", TERSE, TERSE)]
    return stubborn(*calls, claims=claims, notes=[{"tree": "workspace", "path": "shop.md"}, "user:me.md"])


def test_a_mixed_message_is_split_in_one_revision_that_undo_takes_back(home, agent, shop, claude):
    say(agent, MIXED, workspace=str(shop), user="tg:41")
    claude.default = filing()
    run = start(agent)
    assert (run.outcome, run.notes) == ("saved", ["user:me.md", "workspace:shop.md"])
    assert (text_of(home, "workspaces/shop"), text_of(home, "users/robin")) == (f"- {DEPLOYS}\n", f"- {TERSE}\n")
    (revision,) = hilo("diff", "-a", "scout", "--json").json["revisions"]
    assert {note["tree"] for note in revision["notes"]} == {"workspace", "user"}
    assert "said by robin" in hilo("why", "workspace:shop.md:1", "-a", "pilot", "--workspace", "shop").out
    assert "me.md" not in hilo("log", "--tree", "workspace", "-a", "pilot", "--workspace", "shop").out
    there = ("--tree", "workspace", "-a", "pilot", "--workspace", "shop")
    assert "short answers" not in hilo("diff", *there).out and "other trees too" in hilo("undo", *there, code=1).err
    hilo("undo", "-a", "scout")
    assert text_of(home, "workspaces/shop") == text_of(home, "users/robin") == ""


def test_a_stop_in_one_tree_publishes_nothing_in_any(home, agent, shop, claude):
    say(agent, MIXED, workspace=str(shop), user="robin")
    claude.default = filing(write("user", "keys.md", f"- {fake_api_key()}\n"))
    assert "user:keys.md holds a credential" in start(agent).errors[0]
    assert text_of(home, "workspaces/shop") == text_of(home, "users/robin") == ""


def test_a_hand_edit_in_one_tree_holds_back_all(home, agent, shop, claude):
    def reply(request):
        write_notes(Tree(home.root / "users/robin"), {"me.md": "- Mine.\n"})
        return filing()(request)

    say(agent, MIXED, workspace=str(shop), user="robin")
    claude.default = reply
    assert start(agent).outcome == "failed"
    assert (text_of(home, "workspaces/shop"), text_of(home, "users/robin")) == ("", "- Mine.\n")


def test_a_batch_holds_one_workspace_and_one_user(home, agent, shop, claude):
    write_notes(Tree(home.root / "users/sam"), {"sam.md": "- Sam swims.\n"})
    for number, (folder, user) in enumerate(
        [(shop, "robin"), (shop, "sam"), ("lab", "robin"), ("/a", None), ("/b", "x")]
    ):
        say(agent, f"Topic{number}", conversation=f"c{number}", workspace=str(folder), user=user)
        say(agent, f"Reply{number}", conversation=f"c{number}", workspace=str(folder), role="assistant")
    say(agent, "Topic5", conversation="c5", workspace=str(shop), user="robin")
    claude.default = stubborn()
    start(agent)
    batches = [[it.text[-1] for it in batch_of(request).iter("message")] for request in claude.requests]
    assert batches == [["0", "0", "5"], ["1", "1"], ["2", "2"], ["3", "3", "4", "4"]]
    assert ["user:sam.md" in str(request.body) for request in claude.requests] == [False, True, False, False]


@pytest.mark.parametrize("wider", ["agent", "workspace"])
def test_an_unknown_users_fact_cannot_be_put_elsewhere(home, agent, shop, claude, wider):
    say(agent, TERSE, workspace=str(shop), user="stranger")
    calls = (write("user", "me.md", f"- {TERSE}\n"), write(wider, "me.md", f"- 2026-03-09: {TERSE}\n"))
    claude.default = stubborn(*calls, claims=[claim("me.md", TERSE, TERSE, tree=wider)])
    assert "meant for an unknown user" in start(agent).errors[0]
    assert "not known who spoke" in sent_to(claude)
    assert text_of(home, "agents/scout") == text_of(home, "workspaces/shop") == ""


@pytest.mark.parametrize("path", ["plans.md", "MEMORY.md"])
def test_a_private_line_cannot_be_copied_to_the_workspace(home, agent, shop, claude, path):
    write_notes(agent.tree, {"private.md": f"- {(plan := 'Robin plans to sell the shop in May.')}\n"})
    say(agent, DEPLOYS, workspace=str(shop), user="robin")
    cited = [claim(path, plan, DEPLOYS, tree="workspace")]
    claude.default = stubborn(write("workspace", path, f"- 2026-03-09: {plan}\n"), claims=cited)
    assert "takes a line from another tree" in start(agent).errors[0]


def test_what_one_tree_forgot_can_still_be_folded_in_another(home, agent, shop, claude):
    here = ("-a", "scout", "--workspace", "shop")
    memory = hilo("remember", DEPLOYS, "--tree", "workspace", *here, "--json").json
    hilo("remember", DEPLOYS, *here)
    hilo("forget", DEPLOYS, "--tree", "agent", *here)
    say(agent, "Hello there.", workspace=str(shop))
    fold = (write("workspace", "shop.md", f"- {DEPLOYS}\n"), ("delete_note", {"path": f"workspace:{memory['path']}"}))
    claude.default = stubborn(*fold)
    start(agent)
    assert hilo("read", memory["id"], *here).out == f"- {DEPLOYS}\n"


def test_each_speaker_of_a_conversation_has_their_own_handover_and_a_stranger_only_there(home, shop):
    agent, wishes = (
        make_agent(home, connection="extractive", semantic=False),
        {"robin": "oncology", "sam": "tyres", "x": "insulin"},
    )
    for user, wish in wishes.items():
        say(agent, f"Please book my {wish} appointment.", user=user)
        start(agent)

    def shown(user, session):
        context = hook(agent, "session-start", "--user", user, session_id=session)
        return [wish for wish in wishes.values() if wish in context]

    assert [shown(user, "c1") for user in wishes] == [[wish] for wish in wishes.values()]
    assert [shown(user, "new") for user in (*wishes, "y")] == [["oncology"], ["tyres"], [], []]


def test_a_confidence_stays_with_its_speaker_where_the_agent_serves_others(home, shop):
    agent = make_agent(home, connection="extractive", semantic=False)
    say(agent, DEPLOYS, TERSE, workspace=str(shop), user="robin")
    start(agent)
    for user in ("sam", "stranger"):
        say(agent, "Keep this private: I prefer to be called about my divorce only after six.", user=user)
    assert start(agent).errors == []
    assert "divorce" in text_of(home, "users/sam") and "divorce" not in text_of(home, "agents/scout")


def test_a_user_who_revokes_the_agent_does_not_fall_into_its_tree(home, shop):
    agent = make_agent(home, connection="extractive", semantic=False)
    say(agent, TERSE, user="robin")
    for user in ("robin", "sam"):
        hilo("user", "revoke", user, "scout")
    assert start(agent).notes == []


def test_a_revoked_tree_gets_nothing_from_a_turn_under_way(home, agent, shop, claude):
    def reply(request):
        hilo("user", "revoke", "robin", "scout")
        return filing()(request)

    say(agent, MIXED, workspace=str(shop), user="robin")
    claude.script, claude.default = [reply], lambda request: Reply([receipt(batch_of(request))])
    assert "may no longer write to users/robin" in start(agent).errors[0]
    assert start(agent).batches_verified == 1 and text_of(home, "users/robin") == ""


def test_what_one_agent_forgot_in_a_workspace_is_kept_from_the_others_batches(home, agent, shop, claude):
    hilo("remember", DEPLOYS, "--tree", "workspace", "-a", "pilot", "--workspace", "shop")
    hilo("forget", DEPLOYS, "-a", "pilot", "--workspace", "shop")
    say(agent, DEPLOYS, workspace=str(shop))
    claude.default = stubborn()
    start(agent)
    assert "Tuesdays" not in sent_to(claude)


def test_rules_file_by_scope_and_drop_an_unknown_users_preference(home, shop):
    agent = make_agent(home, connection="extractive", semantic=False)
    say(agent, MIXED, workspace=str(shop), user="robin")
    say(agent, "I prefer green tea in the morning.", conversation="c2", workspace=str(shop))
    run = start(agent)
    shared, personal = text_of(home, "workspaces/shop"), text_of(home, "users/robin")
    assert (DEPLOYS in shared, TERSE in shared, DEPLOYS in personal, TERSE in personal) == (True, False, False, True)
    assert "green tea" not in shared + personal + text_of(home, "agents/scout")
    assert "`user` setting" in run.warnings[0]


def test_messages_are_filed_for_the_user_that_their_hooks_were_given(home, shop, set_clock):
    agent = make_agent(home, connection="extractive", semantic=False, user="robin")
    say(agent, "I prefer window seats on trains.", at="2027-01-01T08:00:00Z")
    for second, text, flags in ((10, MIXED, ("--user", "sam", "--workspace", "lab")), (14, "I prefer green tea.", ())):
        say(agent, text, workspace=str(shop), at=f"2027-01-01T09:00:{second}Z")
        set_clock(f"2027-01-01T09:00:{second}.400Z")
        hook(agent, "prompt", *flags, session_id="c1", prompt=text)
    start(agent)
    sams, robins = text_of(home, "users/sam"), text_of(home, "users/robin")
    assert TERSE in sams and DEPLOYS in text_of(home, "workspaces/lab") and text_of(home, "workspaces/shop") == ""
    assert "green tea" in robins and "green tea" not in sams and TERSE not in robins and "window" not in sams + robins


@pytest.mark.parametrize(("sender", "filed"), [("robin", True), ("sam", False)])
def test_an_openclaw_display_name_can_only_rule_a_user_out(home, db, shop, sender, filed):
    agent = make_agent(home, connection="extractive", semantic=False, user="robin")
    say(agent, TERSE, user=sender)
    hilo("capture", "-a", "scout")
    db.execute("UPDATE messages SET harness = 'openclaw'")
    start(agent)
    assert (TERSE in text_of(home, "users/robin"), text_of(home, "users/sam")) == (filed, "")


def test_what_learn_has_saved_is_not_saved_again_by_rules(home, shop):
    agent = make_agent(home, connection="extractive", semantic=False)
    hilo("remember", "The till restarts at noon.", "-a", "scout", "--workspace", "shop", "--tree", "workspace")
    say(agent, "/learn The till restarts at noon.", workspace=str(shop))
    assert start(agent).notes == []
