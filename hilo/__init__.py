"""Long-term memory for AI agents that their owner can read, trust and undo. `hilo.open()` starts the Python API."""

# The hook imports this package before every prompt, and cannot afford even `typing`.
TYPE_CHECKING = False

__all__ = [
    "ConversationHit",
    "Excerpt",
    "HiloError",
    "Hit",
    "Memory",
    "Message",
    "Remembered",
    "SearchAnswer",
    "SearchResult",
    "open",
]

if TYPE_CHECKING:
    from hilo.api import ConversationHit, Excerpt, Hit, Memory, Message, Remembered, SearchAnswer, SearchResult, open
    from hilo.errors import HiloError
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'hilo' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module("hilo.errors" if name == "HiloError" else "hilo.api"), name)
