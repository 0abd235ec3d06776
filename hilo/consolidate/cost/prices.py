"""What Hilo knows of each model: its prices, and how much text makes a token."""

import re

# Dollars per million tokens in and out. For any other model the cost is unknown until the owner sets a price.
PRICES = {"claude-sonnet-5-6": (2.0, 10.0)}
CACHE_WRITE_SHARE = 1.25
BYTES_PER_TOKEN = 3.5

# The price of a token read from the cache, as a share of the input price.
_CACHE_READ_SHARES = {"sonnet-5-6": 0.05, "fable-5-2": 0.02}
_USUAL_CACHE_READ_SHARE = 0.1
# Claude's tokens are shorter from Opus 4.7 on. Claude Code's aliases all name such models.
_SHORT_TOKENS = re.compile(
    r"claude-[a-z]+-(4[-.][7-9]|[5-9]|\d\d)(?!\d)|^(sonnet|opus|haiku|fable|opusplan|default|best)(\[|$)"
)
_BYTES_PER_SHORT_TOKEN = 2.5


def cache_read_share(model: str) -> float:
    """A gateway may put its own prefix before a model's name, or write its version with a dot."""
    name = model.lower().replace(".", "-")
    return next((share for known, share in _CACHE_READ_SHARES.items() if known in name), _USUAL_CACHE_READ_SHARE)


def bytes_per_token(model: str) -> float:
    return _BYTES_PER_SHORT_TOKEN if _SHORT_TOKENS.search(model.lower()) else BYTES_PER_TOKEN
