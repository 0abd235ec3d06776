"""How a setting's value is read. Each reader takes it as written or as a program gives it, or raises ValueError.

Every command and hook loads settings, and importing pydantic for these few types would take a sixth of its time.
"""

import math
import re
from collections.abc import Callable
from typing import Any

Reading = Callable[[Any], Any]

_WHOLE_NUMBER = r"([+-]?[0-9][0-9_]{0,99}|[0-9]{1,3}(?:[, ][0-9]{3})+)(?:\.0+)?"
_TRUE, _FALSE = ("true", "yes", "on", "t", "y", "1"), ("false", "no", "off", "f", "n", "0")


def text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("it should be a valid string")
    value.encode()  # a lone surrogate could never be written back
    return value.strip()


def texts(value: object) -> tuple[str, ...]:
    if not isinstance(value, list | tuple):
        raise ValueError("it should be a list")
    return tuple(map(text, value))


def words(value: object) -> tuple[str, ...]:
    return texts(value.split() if isinstance(value, str) else value)


def flag(value: object) -> bool:
    if (word := str(value).strip().lower()) not in (*_TRUE, *_FALSE):
        raise ValueError("it should be true or false")
    return word in _TRUE


def one_of(*choices: str) -> Reading:
    def read(value: object) -> str:
        if (word := str(value).strip().lower()) not in choices:
            raise ValueError(f"it should be {', '.join(map(repr, choices[:-1]))} or {choices[-1]!r}")
        return word

    return read


def count(least: int, most: float = math.inf) -> Reading:
    def read(value: object) -> int:
        if not (match := re.fullmatch(_WHOLE_NUMBER, str(value).strip())):
            raise ValueError("it should be a whole number")
        return int(_within(int(re.sub("[, _]", "", match[1])), least, most))

    return read


def number(least: float, most: float = math.inf) -> Reading:
    def read(value: object) -> float:
        try:
            amount = float(str(value))
        except ValueError:
            raise ValueError("it should be a number") from None
        return _within(amount, least, most)

    return read


def _within(amount: float, least: float, most: float) -> float:
    if not amount >= least:
        raise ValueError(f"it should be greater than or equal to {least}")
    if amount > most:
        raise ValueError(f"it should be less than or equal to {most}")
    return amount
