"""Capture, runs, hand edits, undo, forget, removal and search in any order keep the architecture's invariants."""

import itertools
import shutil

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from hilo.actions.agents.home_setup import init_home
from hilo.actions.conversations.capture import capture
from hilo.actions.history.forget import forget
from hilo.actions.history.undo import UndoConflictError, undo
from hilo.actions.history.unforget import unforget
from hilo.actions.notes.index import refresh_index
from hilo.actions.notes.search import WarmSearchers
from hilo.actions.notes.search_request import SearchRequest
from hilo.actions.purge.conversations import remove
from hilo.actions.runs.consolidate import start
from hilo.actions.sessions.handovers import list_handovers
from hilo.home import database
from hilo.home.layout import Home
from hilo.memory import revisions
from hilo.memory.view import View
from tests.support.conversations import say, transcript_of
from tests.support.effort import STRESS
from tests.support.homes import make_agent, write_notes
from tests.support.turns import notes_of

picks = st.integers(0, 100)


def pick(among, number):
    return sorted(among)[number % len(among)]


def fact(word):
    """No two facts share a content word, so none replaces another."""
    return f"{word}a is {word}b with {word}c"


class Memory(RuleBasedStateMachine):
    def __init__(self, folder):
        super().__init__()
        init_home(home := Home.locate(folder / "home"))
        self.agent, self.searchers = make_agent(home, connection="extractive", semantic=False), WarmSearchers()
        self.words = (f"zq{n:03}" for n in itertools.count())
        self.said, self.typed, self.forgotten = set(), set(), {}
        # Facts that the owner took out, so that a covered message need not be in the notes.
        self.taken_out = set()
        self.runs = {}
        # Each fact's conversation, and the conversations that are off the record.
        self.said_in, self.removed = {}, set()

    def teardown(self):
        self.searchers.close()

    def text(self):
        return b"".join(notes_of(self.agent.tree).values()).decode()

    def present(self):
        text = self.text()
        return {word for word in self.said | self.typed if word in text}

    def messages(self, where="true"):
        with database.connect(self.agent.home) as db:
            return sorted(
                text.split()[2][:-1] for (text,) in db.execute(f"SELECT text FROM messages WHERE {where}") if text
            )

    def on_record(self):
        return sorted(word for word in self.said if self.said_in[word] not in self.removed)

    @rule(conversation=st.sampled_from("abc"), then_run=st.booleans())
    def talk(self, conversation, then_run):
        self.said.add(word := next(self.words))
        self.said_in[word] = conversation
        say(self.agent, f"Remember that {fact(word)}.", conversation=conversation)
        if then_run:
            self.consolidate()

    @rule()
    def capture_a_rewritten_transcript(self):
        file = transcript_of(self.agent)
        file.write_text("".join(reversed(file.read_text().splitlines(keepends=True))))
        capture(self.agent)
        assert self.messages() == self.on_record()

    @rule()
    def consolidate(self):
        before = self.present()
        result = start(self.agent)
        assert (result.errors, self.messages("state = 'covered'")) == ([], self.on_record())
        assert before <= self.present()
        if result.run:
            self.runs[result.run] = self.present() - before

    @rule(number=picks, line_end=st.sampled_from(["\n", "\r\n"]))
    def type_a_line(self, number, line_end):
        notes = {"own.md": b""} | notes_of(self.agent.tree)
        path = pick(notes, number)
        self.typed.add(word := next(self.words))
        write_notes(self.agent.tree, {path: notes[path] + f"- {fact(word)}.{line_end}".encode()})

    @precondition(lambda self: self.present())
    @rule(number=picks)
    def delete_a_line(self, number):
        word = pick(self.present(), number)
        for path, content in notes_of(self.agent.tree).items():
            lines = content.splitlines(keepends=True)
            write_notes(self.agent.tree, {path: b"".join(it for it in lines if word.encode() not in it)})
        self.typed.discard(word)
        self.taken_out.add(word)

    @precondition(lambda self: self.runs)
    @rule(number=picks, requeue=st.booleans(), regret=st.booleans())
    def undo_a_run(self, number, requeue, regret):
        run, notes, present = pick(self.runs, number), notes_of(self.agent.tree), self.present()
        try:
            revision = undo(View(self.agent), run, requeue=requeue).revision
        except UndoConflictError:
            assert notes_of(self.agent.tree) == notes
            return
        learnt = self.runs.pop(run)
        assert present - learnt <= self.present()
        if regret:
            undo(View(self.agent), str(revision))
            assert notes_of(self.agent.tree) == notes
        else:
            self.taken_out |= learnt

    @precondition(lambda self: self.present())
    @rule(number=picks)
    def forget_a_fact(self, number):
        word = pick(present := self.present(), number)
        self.forgotten[word] = forget(View(self.agent), fact(word)).id
        self.taken_out.add(word)
        assert self.present() == present - {word}

    @precondition(lambda self: self.forgotten)
    @rule(number=picks)
    def unforget_a_fact(self, number):
        word, present = pick(self.forgotten, number), self.present()
        unforget(View(self.agent), self.forgotten.pop(word))
        assert self.present() == present | {word}

    @precondition(lambda self: self.messages())
    @rule(number=picks)
    def remove_a_conversation(self, number):
        notes, conversation = notes_of(self.agent.tree), self.said_in[pick(self.messages(), number)]
        remove(self.agent, [conversation])
        self.removed.add(conversation)
        assert notes_of(self.agent.tree) == notes

    @rule(from_nothing=st.booleans())
    def index(self, from_nothing):
        notes = notes_of(self.agent.tree)
        if from_nothing:
            shutil.rmtree(self.agent.tree.runtime, ignore_errors=True)
        refresh_index(self.agent)
        assert notes_of(self.agent.tree) == notes

    @rule()
    def history_is_the_files(self):
        with database.connect(self.agent.home) as db:
            known = revisions.current_notes(self.agent.home, db, self.agent.tree)
        assert {path: text.encode() for path, text in known.items()} == notes_of(self.agent.tree)

    @invariant()
    def nothing_is_lost_and_nothing_forgotten_comes_back(self):
        present = self.present()
        assert (self.typed | set(self.messages("state = 'covered'"))) - self.taken_out <= present
        handovers = str(list_handovers(View(self.agent)))
        assert [word for word in self.forgotten if word in present or word in handovers] == []
        assert [word for word in self.said - set(self.on_record()) if word in handovers] == []

    @invariant()
    def search_agrees_with_the_files_and_the_messages(self):
        query = " ".join(f'"{word}b"' for word in self.said | self.typed | self.taken_out) or "nothing"
        found = self.searchers.search(View(self.agent), SearchRequest(query, limit=100))
        hits, excerpts = found.hits, " ".join(it.text for it in found.conversations)
        assert {word for word in self.said if word in excerpts} == set(self.messages()) - self.forgotten.keys()
        for hit in hits:
            assert hit.text in "\n".join(self.agent.tree.read(hit.path).split("\n")[hit.start_line - 1 : hit.end_line])
        assert [word for word in self.present() if not any(word in hit.text for hit in hits)] == []


def test_any_order_keeps_the_invariants(tmp_path_factory):
    effort = settings(max_examples=300 if STRESS else 8, stateful_step_count=30)
    run_state_machine_as_test(lambda: Memory(tmp_path_factory.mktemp("order")), settings=effort)
