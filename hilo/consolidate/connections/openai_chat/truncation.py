"""Noticing that a server has read only part of a prompt.

Ollama drops the oldest messages that do not fit its context, and cuts what is still too long to half the context. It
reports neither. A low token count is the only sign, and an efficient tokeniser or a prompt cache gives one too, so a
doubt is settled by asking again with a longer first message: the count stays the same only if that message is lost.
"""

import json
import secrets
from collections.abc import Callable

from hilo.consolidate.connections.http_failures import KEPT
from hilo.consolidate.connections.openai_chat.replies import Message
from hilo.consolidate.cost.meter import estimate_tokens
from hilo.consolidate.halts import Halt, HaltError

# Shares of Hilo's estimate. A cut leaves under half of the true count, and no tokeniser halves the instructions.
_DOUBTFUL_SHARE = 0.6
_LEAST_SHARE = 0.45
_PADDING_BYTES = 16
# More than the padding can come to, at a token a character.
_PADDING_TOKENS = 3 * _PADDING_BYTES + 8


class TruncationWatch:
    """Watches one conversation. `count` sends messages only to learn their token count, and may give None."""

    def __init__(self, functions: list[Message], count: Callable[[list[Message]], int | None]) -> None:
        self._functions, self._count = estimate_tokens(json.dumps(functions)), count
        self._last: tuple[int, int] | None = None
        self._counts_whole_prompts = True

    def check(self, messages: list[Message], read: int | None) -> None:
        """Raises HaltError if the server, which reports `read` tokens, has not read all of the messages."""
        if not read:
            return
        sent = self._functions + sum(map(_size, messages))
        if self._is_doubtful(messages, read, sent) and self._is_cut(messages, read, sent):
            raise truncated(read, sent)
        self._last = read, sent

    def _is_doubtful(self, messages: list[Message], read: int, sent: int) -> bool:
        # The instructions and tools are never dropped, so a count below them leaves out what was cached.
        is_whole_count = self._counts_whole_prompts and read > _LEAST_SHARE * (self._functions + _size(messages[0]))
        if not self._last:
            return (_is_left_by_a_cut(read) and read < sent) or (is_whole_count and read < _DOUBTFUL_SHARE * sent)
        # The server's own last count gives its tokeniser's rate. The batch is the first message to be dropped.
        last_read, last_sent = self._last
        is_low = read < (sent - _size(messages[1]) / 2) * last_read / last_sent
        return is_low and (_is_left_by_a_cut(read) or (is_whole_count and read != last_read))

    def _is_cut(self, messages: list[Message], read: int, sent: int) -> bool:
        system, first, *rest = messages
        # The padding is new and comes first, so that no cache has what follows it.
        padded = first | {"content": f"{secrets.token_bytes(_PADDING_BYTES).hex(' ')}\n{first['content']}"}
        if not (again := self._count([system, padded, *rest])):
            return looks_cut(read, sent) or bool(self._last and read < self._last[0])
        self._counts_whole_prompts = again <= read + _PADDING_TOKENS
        return again == read


def looks_cut(read: int, sent: int) -> bool:
    """Whether the server's token count alone, with no second request, shows that the prompt was cut."""
    return sent > 1.5 * read and _is_left_by_a_cut(read)


def truncated(read: int, sent: int) -> HaltError:
    return HaltError(
        Halt.OWNER,
        f"The server read only {read:,} of about {sent:,} tokens, so its context is too small.",
        f"Raise it (Ollama: OLLAMA_CONTEXT_LENGTH=65536). {KEPT}",
    )


def _is_left_by_a_cut(read: int) -> bool:
    """Whether Ollama's cut leaves this count: half a round context plus 2 or 3, or in old versions a full one."""
    is_half = read > 256 and any((read - kept) % step == 0 for kept in (2, 3) for step in (256, 250))
    return is_half or (read > 1024 and -read % 1024 <= 8)


def _size(message: Message) -> int:
    """A message's estimated tokens. Reasoning is left out, as many chat templates leave it out."""
    calls = "".join(call["function"]["arguments"] for call in message.get("tool_calls", []))
    return estimate_tokens(f"{message['content']}{calls}")
