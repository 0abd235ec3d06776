"""What a batch shows of the agent's steps. A model is paid to read them, and a search finds them whole anyway."""

from collections import defaultdict

from hilo.capture.messages import Message
from hilo.capture.steps.step import Step

_LINE_CHARS = 160
# Of each outcome, between two prompts of the owner's.
_MOST_IN_A_TURN = 5


def brief(text: str) -> str:
    """A command, its outcome, and its first errors or its conclusion, from a step's stored text."""
    if not (step := Step.parse(text)):
        return ""
    if step.kind != "command":
        return _clipped(text)
    ending = [f"! {line}" for line in step.errors[:2]] or [f"> {line}" for line in step.printed[-1:]]
    return "\n".join(map(_clipped, [f"$ {step.command}", step.outcome, *ending]))


class StepChoice:
    """Chooses the steps to show, from messages that come in time order.

    A file's later edits in a conversation are left out. So is a command that ends as it did the time before.
    """

    def __init__(self) -> None:
        self._outcomes: dict[tuple[str, str], str] = {}
        self._shown_once: set[tuple[str, str]] = set()
        self._in_turn: defaultdict[str, list[str]] = defaultdict(list)

    def shows(self, message: Message) -> bool:
        turn = self._in_turn[message.conversation]
        if message.role == "user":
            turn.clear()
        if message.role != "tool":
            return True
        if not (step := Step.parse(message.text)):
            return False
        if step.kind != "command":
            is_first = (message.conversation, message.text) not in self._shown_once
            self._shown_once.add((message.conversation, message.text))
            return is_first
        command = (message.conversation, step.command[:_LINE_CHARS])
        # What works right after a failure is the likeliest fix, so it is shown however long the turn is.
        mends = step.outcome == "ok" and "failed" in (*turn[-1:], self._outcomes.get(command))
        is_news = self._outcomes.get(command) != step.outcome and turn.count(step.outcome) < _MOST_IN_A_TURN
        if mends or is_news:
            self._outcomes[command] = step.outcome
            turn.append(step.outcome)
        return mends or is_news


def _clipped(line: str) -> str:
    return line if len(line) <= _LINE_CHARS else f"{line[:_LINE_CHARS]}…"
