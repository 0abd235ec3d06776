import codecs
import json
import zipfile
from dataclasses import replace
from datetime import timedelta

import pytest

from hilo import clock
from hilo.actions.conversations.exports import import_export
from hilo.capture import intake
from hilo.errors import UsageError
from hilo.home.computers import add_computer
from hilo.hosts.exports import archive
from tests.support.anthropic_server import batch_of, failure, faithful
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.credentials import fake_api_key
from tests.support.exports import (
    LINK,
    RECORD_OF,
    START,
    chatgpt,
    chatgpt_node,
    claude_ai,
    links_to,
    save,
    save_zip,
    turns,
    zipped,
)

pytestmark = [pytest.mark.agent(semantic=False), pytest.mark.usefixtures("agent")]

BREAD = turns("My loaf is dense and flat.", "Feed the starter twice a day. Café flour is fine 😀")
TRIP = turns("Which train goes to Porto?", "Take the Alfa Pendular.", at=START + timedelta(days=30))
SECRET = fake_api_key()
ALL_SAID = sorted(it.text for it in (*BREAD, *TRIP))


def both(host="chatgpt"):
    return [RECORD_OF[host]("bread", BREAD, "Sourdough rescue"), RECORD_OF[host]("trip", TRIP, "New chat")]


def stored(db):
    return sorted(text for (text,) in db.execute("SELECT text FROM messages WHERE text <> ''"))


def found(query):
    return [it["text"] for it in hilo("search", query, "--json").json["conversations"]]


def subjects(*options):
    return [it["subject"] for it in hilo("conversation", "list", "--json", *options).json["conversations"]]


def sent(claude):
    return [it.text for request in claude.requests for it in batch_of(request).iter("message")]


@pytest.fixture
def export(tmp_path):
    return save_zip(tmp_path / "export.zip", *both())


@pytest.mark.parametrize("host", RECORD_OF)
def test_an_export_is_searchable_at_once_with_its_dates_and_titles(host, tmp_path, db):
    ran = hilo("source", "add", host, save_zip(tmp_path / "export.zip", *both(host)))
    assert "Imported 4 new messages in 2 conversations." in ran.out
    assert ("no longer needs the export" in ran.out, ran.err) == (True, "")
    assert stored(db) == ALL_SAID
    hit = hilo("search", "train to Porto", "--json").json["conversations"][0]
    assert (hit["host"], hit["at"], hit["project"]) == (host, "2024-04-08T14:02:00+00:00", None)
    assert subjects() == ["Which train goes to Porto?", "Sourdough rescue"]
    assert BREAD[0].text in found("sourdough")
    assert BREAD[0].text in found('"sourdough rescue"')


def shards(first, second):
    names = ["conversations-000.json", "conversations-001.json"]
    manifest = {"logical_files": {"conversations.json": {"files": names}}}
    return {names[0]: [first], names[1]: [second], "export_manifest.json": manifest, "file-1.dat": b"\0"}


def resaved(*chats):
    return codecs.BOM_UTF8 + json.dumps(chats, indent=2, ensure_ascii=False).replace("\n", "\r\n").encode() + b"\r\n"


# By name: the files on the disk, and the one of them that is added.
LAYOUTS = {
    "shards": lambda a, b: ({"e.zip": zipped(shards(a, b))}, "e.zip"),
    "unpacked shards": lambda a, b: (shards(a, b), "."),
    "unpacked, with no manifest": lambda a, b: ({"e/conversations.json": [a, b], "e/users.json": [{}]}, "."),
    "the list alone, renamed": lambda a, b: ({"my chats.JSON": [a, b]}, "my chats.JSON"),
    "a download with no ending": lambda a, b: ({"download": zipped({"conversations.json": [a, b]})}, "download"),
    "saved by an editor": lambda a, b: ({"Conversations (1).json": resaved(a, b)}, "."),
    "zipped again on a Mac": lambda a, b: (
        {"e.zip": zipped({"e/conversations.json": [a, b], "__MACOSX/e/._conversations.json": b"\0\5"})},
        "e.zip",
    ),
    "zipped again on Windows": lambda a, b: ({"E.ZIP": zipped({"e\\conversations.json": [a, b]})}, "E.ZIP"),
    "the zip in a zip": lambda a, b: ({"e.zip": zipped({"4f2a.zip": zipped(shards(a, b))})}, "e.zip"),
    "privacy portal": lambda a, b: (
        {
            "e.zip": zipped(
                {
                    "User Online Activity/Conversations__user-1-chatgpt-0001.zip": zipped(shards(a, b)),
                    "User Online Activity/Files__user-1-files-0001.zip": b"never opened",
                }
            )
        },
        "e.zip",
    ),
    **{
        f"linked zips, by {given}": lambda a, b, given=given: (
            {
                "manifest-7.json": links_to("conversations-000.zip", "conversations-001.zip", "memories-000.zip"),
                "conversations-000.zip": zipped({"conversations.json": [a]}),
                "conversations-001.zip": zipped({"conversations.json": [b]}),
                "memories-000.zip": b"never opened",
            },
            given,
        )
        for given in (".", "manifest-7.json")
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same(layout, agent, tmp_path, db):
    host = "claude-ai" if layout.startswith("linked") else "chatgpt"
    files, given = LAYOUTS[layout](*both(host))
    for name, content in files.items():
        save(tmp_path / name, content)
    assert import_export(agent, host, tmp_path / given).warnings == []
    assert stored(db) == ALL_SAID


def test_nothing_is_written_by_the_names_in_a_zip(agent, tmp_path, db):
    first, second = both()
    files = {"../conversations.json": [first], f"{tmp_path}/out/conversations-001.json": [second]}
    export = save(tmp_path / "in" / "export.zip", zipped(files))
    import_export(agent, "chatgpt", export)
    assert stored(db) == ALL_SAID
    assert [*tmp_path.rglob("*")] == [export.parent, export]
    assert not [*agent.home.root.parent.rglob("conversations*.json")]


def with_a_changed_word():
    return zipped({"conversations.json": both()}, zipfile.ZIP_STORED).replace(b"dense", b"tense")


def with_header_byte(offset, value):
    content = bytearray(zipped({"conversations.json": both()}))
    content[content.index(b"PK\1\2") + offset] = value
    return bytes(content)


def nested(depth):
    return zipped({"conversations.zip": nested(depth - 1)} if depth > 1 else {"conversations.json": both()})


REFUSED = {
    "was not downloaded in full": ("e.zip", zipped({"conversations.json": both()})[:-40]),
    "is not a zip": ("e.zip", b"<html>The link has expired.</html>"),
    "is damaged": ("e.zip", with_a_changed_word()),
    "protected by a password": ("e.zip", with_header_byte(8, 1)),
    "packed in a way that Hilo cannot read": ("e.zip", with_header_byte(10, 9)),
    "past the limit of 3 deep": ("e.zip", nested(4)),
    "holds no conversations.json": ("e.zip", zipped({"photo.jpg": b""})),
    "is from Claude.ai, not from ChatGPT. Add it with `hilo source add claude-ai`": ("c.json", both("claude-ai")),
    "is not a list of ChatGPT conversations": ("user.json", {"email": "a@example.com"}),
    "is cut off or is not valid JSON": ("chat.html", b"<html>"),
    "is not UTF-8": ("c.json", json.dumps(both()).encode("utf-16")),
    "Download conversations-000.zip by the links": ("manifest-7.json", links_to("conversations-000.zip")),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_be_imported_names_the_cause_and_leaves_nothing(cause, tmp_path, db):
    name, content = REFUSED[cause]
    ran = hilo("source", "add", "chatgpt", save(tmp_path / name, content), code=1)
    assert cause in ran.err
    assert LINK not in ran.err
    assert (stored(db), hilo("source", "list", "--json").json["sources"]) == ([], [])


def test_too_much_is_refused_by_the_zips_directory(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 2 * 10**9)
    export = save(tmp_path / "e.zip", with_header_byte(27, 0xF0))
    assert "more than the limit of 2 GB" in hilo("source", "add", "chatgpt", export, code=1).err


def test_a_list_that_breaks_off_keeps_its_start_and_a_whole_one_adds_the_rest(tmp_path, db):
    export = save(tmp_path / "conversations.json", json.dumps(both()).encode()[:-200])
    error = hilo("source", "add", "chatgpt", export, code=1).err
    assert "after its conversation 1." in error
    assert "kept the 2 messages" in error
    assert "Imported 2 new messages" in hilo("source", "add", "chatgpt", save(export, both())).out
    assert stored(db) == ALL_SAID


def test_a_missing_shard_and_a_malformed_conversation_are_mentioned(agent, tmp_path, db):
    files = shards(*both()) | {"conversations-000.json": [None, {"mapping": 7}, chatgpt("empty", []), both()[0]]}
    del files["conversations-001.json"]
    missing, malformed = import_export(agent, "chatgpt", save(tmp_path / "e.zip", zipped(files))).warnings
    assert "lists 2 files of conversations" in missing
    assert "Passed over 2 conversations" in malformed
    assert stored(db) == sorted(it.text for it in BREAD)


@pytest.mark.parametrize("name", ["export.zip", "newer.zip"])
def test_a_newer_export_adds_only_what_is_new(name, export, db):
    hilo("source", "add", "chatgpt", export)
    assert "It holds no new messages." in hilo("source", "add", "ChatGPT", export).out
    more = turns("It rose this time.", at=START + timedelta(days=60), prefix="n")
    newer = save_zip(export.with_name(name), chatgpt("bread", BREAD + more, "Levain diary"), both()[1])
    assert hilo("source", "add", "chatgpt", newer, "--json").json["taken"]["messages"] == 1
    assert stored(db) == sorted([*ALL_SAID, more[0].text])
    assert subjects("--since", "2024-05-01") == ["Levain diary"]
    assert (bool(found("levain")), found("sourdough")) == (True, [])


def test_a_newer_export_decides_which_branch_stands(agent, tmp_path, db):
    first = chatgpt("c", turns("Which port?", "Use 8080."), "Ports")
    edit = chatgpt_node("edit", "hidden", "user", "Which host?", START + timedelta(hours=1))
    edited = first | {"mapping": first["mapping"] | edit, "current_node": "edit"}
    back = edited | {"current_node": "m1"}
    before, after = ["Use 8080.", "Which port?"], ["Which host?"]
    for number, (record, expected) in enumerate([(first, before), (edited, after), (first, after), (back, before)]):
        import_export(agent, "chatgpt", save_zip(tmp_path / f"{number}.zip", record))
        assert (stored(db), subjects()) == (expected, ["Ports"])
    assert hilo("consolidate", "--json").json["outcome"] == "nothing_new"


def test_a_chat_that_was_branched_into_a_new_one_is_not_stored_twice(agent, tmp_path, db):
    more = turns("And with rye?", at=START + timedelta(days=1), prefix="n")
    import_export(agent, "chatgpt", save_zip(tmp_path / "e.zip", both()[0], chatgpt("rye", BREAD + more, "Rye")))
    assert (len(stored(db)), subjects()) == (3, ["Rye", "Sourdough rescue"])


@pytest.mark.parametrize("is_removed", [False, True])
def test_a_branched_chat_keeps_its_start_when_the_first_chat_is_edited(is_removed, agent, tmp_path, db):
    first, more = both()[0], turns("And with rye?", at=START + timedelta(days=1), prefix="n")
    branched, edit = chatgpt("rye", BREAD + more), chatgpt_node("edit", "hidden", "user", "Why so sour?", more[0].at)
    import_export(agent, "chatgpt", save_zip(tmp_path / "1.zip", first, branched))
    if is_removed:
        hilo("conversation", "remove", "bread", "--yes")
    edited = first | {"mapping": first["mapping"] | edit, "current_node": "edit"}
    import_export(agent, "chatgpt", save_zip(tmp_path / "2.zip", edited, branched))
    kept = [] if is_removed else ["Why so sour?", *(it.text for it in BREAD)]
    assert stored(db) == sorted([more[0].text, *kept])


def test_other_words_in_a_newer_export_get_one_warning(agent, export, db):
    import_export(agent, "chatgpt", export)
    save_zip(export, chatgpt("bread", [it._replace(text=f"{it.text}!") for it in BREAD]))
    (warning,) = import_export(agent, "chatgpt", export).warnings
    assert warning == f"{export} has other words for some stored messages. The first ones stay."
    assert stored(db) == ALL_SAID


@pytest.mark.parametrize(
    ("host", "change"),
    [
        ("chatgpt", {"content": {"content_type": "rich_text", "blocks": ["Hello"]}}),
        ("chatgpt", {"content": {"content_type": "text", "text": "Hello"}}),
        ("chatgpt", {"author": "assistant"}),
        ("claude-ai", {"content": [{"type": "markdown", "text": "Hello"}]}),
        ("claude-ai", {"sender": "claude"}),
    ],
)
def test_a_message_of_an_unknown_kind_is_not_lost_in_silence(host, change, tmp_path, db):
    chat = RECORD_OF[host]("bread", BREAD)
    (chat["mapping"]["m1"]["message"] if host == "chatgpt" else chat["chat_messages"][1]).update(change)
    ran = hilo("source", "add", host, save_zip(tmp_path / "e.zip", chat))
    assert "Passed over 1 message" in ran.err
    assert "no longer needs" not in ran.out
    assert stored(db) == [BREAD[0].text]


def test_an_import_names_who_else_may_search_the_chats(home, export):
    hilo("agent", "set", "scout", "conversation_hosts=hermes")
    add_computer(home, "desk", ["scout"], conversations=True)
    add_computer(home, "ci", ["scout"])
    assert "open to hermes, desk, so" in hilo("source", "add", "chatgpt", export).err


def test_an_interrupted_import_goes_on(agent, export, db, monkeypatch):
    def interrupt(done, total):
        raise KeyboardInterrupt

    monkeypatch.setattr(intake, "COMMIT_ROWS", 1)
    with pytest.raises(KeyboardInterrupt):
        import_export(agent, "chatgpt", export, progress=interrupt)
    assert len(stored(db)) == 2
    assert import_export(agent, "chatgpt", export).taken.messages == 2
    assert stored(db) == ALL_SAID


def test_since_narrows_an_import_and_folders_cannot(export, db):
    assert "no folder" in hilo("source", "add", "chatgpt", export, "--project", ".", code=2).err
    assert "2 new messages" in hilo("source", "add", "chatgpt", export, "--since", "2024-04-01").out
    hilo("source", "add", "chatgpt", export)
    assert stored(db) == ALL_SAID


def test_a_joined_computer_is_sent_to_the_main_node(agent, export):
    client = replace(agent, settings=replace(agent.settings, on_main_node=True))
    with pytest.raises(UsageError, match="Copy the export there"):
        import_export(client, "chatgpt", export)


def test_a_deleted_export_is_not_missed(export):
    hilo("source", "add", "chatgpt", export)
    export.unlink()
    assert hilo("capture", "--json").json["warnings"] == []
    assert hilo("source", "list", "--json").json["sources"][0]["problems"] == []
    assert export.name not in hilo("status", code=None).out
    assert found("Porto")


def test_a_title_is_masked_purged_forgotten_and_removed_as_its_chat_is(agent, tmp_path, db):
    titles = {"a": f"Token {SECRET}", "b": "Zanzibar flights", "c": "Quokka budget for Priya", "d": "Marmot diary"}
    chats = [claude_ai(name, turns(f"Plan number {name} please"), title) for name, title in titles.items()]
    hilo("source", "add", "claude-ai", save_zip(tmp_path / "e.zip", *chats))
    hilo("purge", "--yes", stdin="Zanzibar")
    hilo("remember", titles["c"])
    hilo("forget", titles["c"], "--yes")
    hilo("conversation", "remove", "d", "--yes")
    hilo("capture", "--reread")
    assert len(listed := subjects()) == 3
    for word in (SECRET, "Zanzibar", "Quokka", "Marmot"):
        assert word not in str(listed)
        assert not found(word)
    assert not any(it.encode() in agent.home.database_file.read_bytes() for it in (SECRET, "Zanzibar", "Marmot"))


@pytest.mark.agent(semantic=False, retention_days=7)
def test_only_a_backfill_consolidates_an_export_and_nothing_waits_meanwhile(agent, tmp_path, claude):
    recent = turns("I moved to Lisbon.", at=clock.now() - timedelta(hours=1))
    hilo("source", "add", "chatgpt", save_zip(tmp_path / "e.zip", *both(), chatgpt("recent", recent)))
    status = hilo("status", "--json", code=None).json["agents"][0]
    assert (status["pending_messages"], status["oldest_pending_at"]) == (0, None)
    say(agent, "We use pnpm.")
    assert hilo("consolidate", "--json").json["pending_messages"] == 0
    assert sent(claude) == ["We use pnpm."]

    asked = hilo("backfill", "--since", "all", terminal=True, stdin="n\n", code=1).err
    assert "5 older messages" in asked and "That includes 5 from ChatGPT." in asked
    assert hilo("consolidate", "--json").json["outcome"] == "nothing_new"
    assert "That includes 1 from ChatGPT." in hilo("backfill", "--since", "7d").err
    assert sent(claude) == ["We use pnpm.", "I moved to Lisbon."]
    assert hilo("backfill", "--since", "all", "--dry-run", "--json").json["held_messages"] == 4


@pytest.mark.agent(semantic=False, batch_chars=600, batch_limit=1)
def test_a_backfill_that_stops_leaves_the_rest_held(tmp_path, claude):
    texts = [f"Day{day} " + "had its details. " * 17 for day in range(3)]
    chats = [chatgpt(f"c{day}", turns(text, at=START + timedelta(day))) for day, text in enumerate(texts)]
    hilo("source", "add", "chatgpt", save_zip(tmp_path / "e.zip", *chats))
    claude.script = [faithful, failure(429, retry_after="3600")]
    hilo("backfill", "--since", "all", code=3)
    assert hilo("run", "rebuild", "--yes", "--json").json["batches_verified"] == 1
    assert hilo("consolidate", "--json").json["outcome"] == "nothing_new"
    assert hilo("backfill", "--since", "all", "--json").json["batches_verified"] == 1
    assert [it.split()[0] for it in sent(claude)] == ["Day0", "Day1", "Day1", "Day2"]
    assert hilo("backfill", "--since", "all", "--json").json["outcome"] == "nothing_new"
