"""Judging one prompt for formation: whether it is worth saving, and whether it needs recall."""

import time
from concurrent.futures import Future, ThreadPoolExecutor, wait

from hilo import clock
from hilo.capture.readers.injected import without_memory
from hilo.consolidate.runs import early_saves
from hilo.errors import HiloError
from hilo.formation import by_model
from hilo.home import database, failures
from hilo.memory.agent import Agent
from hilo.memory.forgotten import Forgotten
from hilo.memory.purged import Purged
from hilo.memory.view import View
from hilo.rules import prompt_rules
from hilo.rules.decision import Decision
from hilo.text.private import without_private

# The hook has until 0.85 s. A later answer is paid for all the same, and still decides what is saved.
HOOK_WAITS_SECONDS = 0.6
_CALL_SECONDS = 5
_SENT_CHARS = 20_000
_calls = ThreadPoolExecutor(8, "decision")


class Judgement:
    """The judging of one prompt. A decision model is asked in a thread, so the caller can search meanwhile."""

    def __init__(self, view: View, prompt: str, ask_model: bool) -> None:
        self._view, self._at, self._began = view, clock.now(), time.monotonic()
        prompt = without_private(without_memory(prompt))
        self._asked = _calls.submit(_ask, view, prompt) if ask_model and view.agent.settings.decision_model else None
        self._by_rules = prompt_rules.decide(prompt)

    @property
    def may_need_recall(self) -> bool:
        return self._asked is not None or self._by_rules.recall

    def in_time(self) -> Decision:
        """The model's decision if it comes while a hook can wait, else that of the rules."""
        if self._asked and wait([self._asked], self._began + HOOK_WAITS_SECONDS - time.monotonic()).done:
            return self._asked.result() or self._by_rules
        return self._by_rules

    def record(self, conversation: str) -> None:
        def when_answered(asked: Future[Decision | None]) -> None:
            self._mark(conversation, asked.result() or self._by_rules)

        if self._asked:
            self._asked.add_done_callback(when_answered)
        else:
            self._mark(conversation, self._by_rules)

    def _mark(self, conversation: str, decision: Decision) -> None:
        if is_worth_marking(self._view, decision):
            with database.connect(self._view.home) as db:
                early_saves.add(db, self._view.agent.name, conversation, self._at, decision.save)


def warm_up(agent: Agent) -> None:
    prompt_rules.decide("We always warm up first.")
    if agent.settings.decision_model:
        by_model.warm_up(agent)


def is_worth_marking(view: View, decision: Decision) -> bool:
    """Whether to save the prompt early. Something personal to an unknown user has nowhere to go."""
    return decision.save != "none" and not (decision.save == "user" and view.user_is_unknown)


def _ask(view: View, prompt: str) -> Decision | None:
    if len(prompt) > _SENT_CHARS:
        return None  # a paste, which is not worth paying for
    with database.connect(view.home) as db:
        shown = Forgotten.load(db, *view.tree_ids).masked(Purged.load(db).scrub(prompt))
        try:
            decision = by_model.ask(view.agent, shown, _CALL_SECONDS)
        except HiloError as error:
            failures.count(db, failures.deciding(view.agent.name), view.tree.masked(str(error)))
            return None
        failures.clear(db, failures.deciding(view.agent.name))
    return decision
