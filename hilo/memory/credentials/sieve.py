"""One quick look that spares most texts the rules, which take some forty passes over each."""

from collections.abc import Callable, Iterable
from functools import cached_property

# Loading the engine takes about as long as running the rules on this much text.
CHARS_WORTH_LOADING = 300_000
# Python's patterns take these for an "i" of another case, and Rust's do not.
_TURKISH_I = "[İı]"


class Sieve:
    """`signs` are patterns in Rust's syntax, matched in any letter case. No rule finds anything in a text without one.

    pydantic's engine looks for all of them in one pass, at a tenth of the time that Python's takes.
    """

    def __init__(self, signs: Iterable[str]) -> None:
        self._pattern = f"{_TURKISH_I}|(?i:{'|'.join(signs)})"
        self._chars_seen = 0

    def rules_out(self, text: str) -> bool:
        if self._chars_seen < CHARS_WORTH_LOADING:
            self._chars_seen += len(text)
            return False
        try:
            text.encode()
        except UnicodeEncodeError:  # half a surrogate pair, which the engine would take for a text with no sign
            return False
        return not self._has_a_sign(text)

    @cached_property
    def _has_a_sign(self) -> Callable[[str], bool]:
        from pydantic_core import SchemaValidator, core_schema

        signed = core_schema.str_schema(pattern=self._pattern, regex_engine="rust-regex")
        return SchemaValidator(signed).isinstance_python
