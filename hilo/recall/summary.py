"""One conversation in a few lines: what was asked, concluded, changed and left open. It quotes, and never rewords."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from hilo.capture.messages import Message
from hilo.capture.steps.step import APPROVED_PLAN, Step
from hilo.recall import quotes
from hilo.recall.frames import one_line
from hilo.text.patterns import regex
from hilo.text.terms import is_function_word

_ASK_CHARS, _CONCLUSION_CHARS, _OPEN_CHARS, _COMMIT_CHARS = 170, 280, 200, 80
_WORD = regex(r"[^\W\d_]+(?:'\w+)?")
# A prompt with little but these words steers the work at hand, and does not say what that work is.
_STEERING_WORDS = """
again ahead branch broken change changes checkout commit continue cool create done fine fix git go good great hello hi
let's lets looks main make merge next nice now ok okay open perfect please pr proceed push retry run sounds still sure
thank thanks try work working works yeah yep yes
"""
_STEERING = frozenset(_STEERING_WORDS.split())
_COMMITTED = regex(r"\[[^\]]+ ([0-9a-f]{7})[0-9a-f]*\] (.+)")
_PULL_REQUEST = regex(r"https?://\S+/(?:pull|pull-requests|merge_requests)/\d+$")
_UNFINISHED = regex(
    r"(?i)\b(?:still (?:needs?|to do|fail\w*|open|missing|broken)|not (?:yet|done)|(?:have|has)n't \w+ .{0,40}yet"
    r"|remains? (?:to|open)|left to do|next steps?\b|to-?do:|remaining:|you(?:'ll| will)? (?:still )?need to)"
)


@dataclass(frozen=True)
class _Exchange:
    """A request and all that followed until the next one. Prompts such as "yes, go on" are no new request."""

    request: str
    # Each turn is a prompt with the agent's words and steps after it.
    turns: list[Sequence[Message]]

    @property
    def effort(self) -> int:
        return sum(it.role != "user" for turn in self.turns for it in turn)

    def lines(self, room: int) -> list[str]:
        opening = "Approved plan" if _is_plan(self.turns[0][0]) else "Asked"
        conclusion = self._conclusion(room)
        ending = ("Concluded", conclusion) if conclusion else ("Last said", self._last_remark(room))
        return [f"{name}: “{text}”" for name, text in ((opening, self.request), ending) if text]

    def _conclusion(self, room: int) -> str:
        """How the last turn that edited a file ended, or else the first that needed no answer.

        The turns after that one mostly commit and push.
        """
        ended = [turn for turn in self.turns if _is_reply(turn[-1])]
        editing = [turn for turn in ended if any(step.paths for step in _steps(turn))]
        settled = [turn for turn in ended if not quotes.closing_question(turn[-1].text, room)]
        findings = (quotes.finding(turn[-1].text, room) for turn in (*editing[-1:], *settled, *ended))
        return next(filter(None, findings), "")

    def _last_remark(self, room: int) -> str:
        remarks = (it.text for turn in reversed(self.turns) for it in reversed(turn) if _is_reply(it))
        return next(filter(None, (quotes.finding(it, room) for it in remarks)), "")


def summary_of(said: Sequence[Message], *, briefly: bool) -> list[str]:
    """The bullets for a conversation's messages, oldest first. There are none if nothing was asked or changed."""
    exchanges, changed = _exchanges(said), _changed(_steps(said), 3 if briefly else 5)
    if not (changed or any(it.request for it in exchanges)):
        return []
    room, chief = _CONCLUSION_CHARS * 2 // 3 if briefly else _CONCLUSION_CHARS, _chief(exchanges, 2 if briefly else 4)
    whole = {"Changed": changed, "Left open": _left_open(said)}
    return [
        *("- " + "\n  ".join(lines) for it in chief if (lines := it.lines(room))),
        *(f"- {name}: {text}" for name, text in whole.items() if text),
    ]


def _exchanges(said: Sequence[Message]) -> list[_Exchange]:
    starts = sorted({0, len(said), *(place for place, it in enumerate(said) if _is_prompt(it))})
    found = list[_Exchange]()
    for start, stop in pairwise(starts):
        request = _request(said[start]) if _is_prompt(said[start]) else ""
        if request or not found:
            found.append(_Exchange(request, []))
        found[-1].turns.append(said[start:stop])
    return found


def _chief(exchanges: list[_Exchange], most: int) -> list[_Exchange]:
    """In their order: the last exchange, the first, which sets the subject, and those that took the most work."""
    places = [place for place, it in enumerate(exchanges) if it.request or any(map(_steps, it.turns))]
    by_effort = sorted(places, key=lambda place: (exchanges[place].effort, place), reverse=True)
    return [exchanges[place] for place in sorted(list(dict.fromkeys([*places[-1:], *places[:1], *by_effort]))[:most])]


def _is_prompt(message: Message) -> bool:
    return message.role == "user" or _is_plan(message)


def _is_reply(message: Message) -> bool:
    return message.role == "assistant" and not _is_plan(message)


def _is_plan(message: Message) -> bool:
    return message.role == "assistant" and message.text.startswith(APPROVED_PLAN)


def _request(prompt: Message) -> str:
    if prompt.text.startswith("> "):
        return ""  # the answer to a question of the agent's
    opening = quotes.opening(prompt.text.removeprefix(APPROVED_PLAN), _ASK_CHARS)
    words = {it for it in _WORD.findall(opening.casefold()) if not (is_function_word(it) or it.endswith("n't"))}
    # Scripts without spaces make one long word of a request.
    return (
        opening
        if len(telling := words - _STEERING) > 1 or any(len(it) > 7 or not it.isascii() for it in telling)
        else ""
    )


def _steps(said: Sequence[Message]) -> list[Step]:
    return [step for it in said if it.role == "tool" and (step := Step.parse(it.text))]


def _changed(steps: Sequence[Step], most: int) -> str:
    # A path is absolute only if it lies outside the project, as plans and scratch files do.
    edits = Counter(path for step in steps for path in step.paths if not path.startswith(("/", "~")))
    printed = [line for step in steps if not step.failed for line in step.printed]
    commits = [f"{it[1]} “{one_line(it[2], _COMMIT_CHARS)}”" for line in printed if (it := _COMMITTED.match(line))]
    more = f" and {len(edits) - most} more" if len(edits) > most else ""
    parts = [
        ", ".join(one_line(path, 100) for path, _ in edits.most_common(most)) + more,
        f"committed {', '.join(commits[-2:])}" if commits else "",
        *[link[0] for line in printed if (link := _PULL_REQUEST.search(line))][-1:],
    ]
    return "; ".join(filter(None, parts))


def _left_open(said: Sequence[Message]) -> str:
    """Only what the conversation's end shows: a request with no reply, a last command that failed, a question."""
    start = max((place for place, it in enumerate(said) if _is_prompt(it)), default=0)
    steps, found, last = _steps(said[start:]), list[str](), said[-1]
    if steps and (step := steps[-1]).failed:
        found.append(
            f"`{one_line(step.command, 100)}` failed" + "".join(f": {one_line(it, 120)}" for it in step.errors[:1])
        )
    if _is_prompt(last):
        found += ["the last request has no reply"] if _request(last) else []
    elif last.role == "tool" or quotes.announces(last.text):
        found += [] if found else ["the conversation stops in the middle of the last request"]
    elif pending := quotes.passage_at(last.text, _UNFINISHED, _OPEN_CHARS) or quotes.closing_question(
        last.text, _OPEN_CHARS
    ):
        found.append(f"“{pending}”")
    return "; ".join(found)
