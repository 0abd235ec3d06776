"""What the console holds from one request to a later one."""

import secrets
import threading
from typing import Generic, TypeVar

Value = TypeVar("Value")


def new_key() -> str:
    return secrets.token_hex(6)


class Recent(Generic[Value]):
    """The newest few values, in memory. An address holds only a key, so that no link can put words on a page."""

    def __init__(self, most: int) -> None:
        self._most, self._values, self._lock = most, dict[str, Value](), threading.Lock()

    def keep(self, value: Value, key: str = "") -> str:
        key = key or new_key()
        with self._lock:
            self._values.pop(key, None)
            self._values[key] = value
            if len(self._values) > self._most:
                del self._values[next(iter(self._values))]
        return key

    def get(self, key: str) -> Value | None:
        return self._values.get(key)

    def take(self, key: str) -> Value | None:
        with self._lock:
            return self._values.pop(key, None)
