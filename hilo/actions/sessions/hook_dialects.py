"""Goes once harness/alone.py imports from hilo.hosts.dialect."""

from hilo.hosts.dialect import HookInput, dialect_for


def parse(harness: str, payload: bytes) -> HookInput:
    return dialect_for(harness).parse(payload)
