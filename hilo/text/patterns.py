"""Regular expressions that are compiled at their first use.

A command or a hook uses few of the patterns that it imports, and compiling them all would take a tenth of its time.
"""

import re
from typing import Any, AnyStr, cast

_SOURCES: list[tuple[Any, int]] = []


class _Uncompiled:
    def __init__(self, source: str | bytes, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        # Once it is kept here, this method is not called for it again.
        setattr(self, name, found := getattr(re.compile(self._source, self._flags), name))
        return found


def regex(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Like `re.compile`, for a module's constants. Use its methods: the functions of `re` do not take it."""
    _SOURCES.append((source, flags))
    return cast(re.Pattern[AnyStr], _Uncompiled(source, flags))


def compile_all() -> None:
    """Fill `re`'s cache, for a process whose forks would each compile them again."""
    for source, flags in _SOURCES:
        re.compile(source, flags)
