"""The ways a model stops short of finishing its turn, worded alike for every connection."""

from hilo.consolidate.halts import HaltError, rejected, too_large
from hilo.consolidate.turn.protocol import MAX_ROUNDS


def out_of_room(reason: str) -> HaltError:
    return too_large(f"The model ran out of room ({reason}).")


def unknown(reason: object) -> HaltError:
    return rejected(f"The model stopped with {str(reason)[:40]}.")


def no_tool_named() -> HaltError:
    return rejected("The model asked for tools and named none.")


def out_of_rounds() -> HaltError:
    return rejected(f"The model had not finished after {MAX_ROUNDS} replies.")
