"""Making a host's words fit to store: valid Unicode, bounded, and without credentials."""

import hashlib
import re
from collections.abc import Callable

MAX_MESSAGE_CHARS = 1_000_000
MAX_NAME_CHARS = 500
# Each end is redacted with this much beyond it, so that a credential lying across the cut is seen whole.
_MARGIN = 20_000
_KEPT_AT_EACH_END = (MAX_MESSAGE_CHARS - 200) // 2
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_UUID_OR_NUMBER = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[a-z]{0,3}\d{1,9}")

Mask = Callable[[str], str]


def storable(text: str) -> str:
    try:
        text.encode()  # which finds half a surrogate pair much sooner than a pattern does
    except UnicodeEncodeError:
        return _UNSTORABLE.sub("\ufffd", text)
    return text.replace("\0", "\ufffd")


def clean_text(text: str, mask: Mask) -> str:
    if len(text) <= MAX_MESSAGE_CHARS:
        return mask(storable(text))
    reach = _KEPT_AT_EACH_END + _MARGIN
    head = mask(storable(text[:reach]))[:-_MARGIN][:_KEPT_AT_EACH_END]
    tail = mask(storable(text[-reach:]))[_MARGIN:][-_KEPT_AT_EACH_END:]
    left_out = len(text) - 2 * _KEPT_AT_EACH_END
    return f"{head}\n\n[Hilo left out {left_out:,} characters from the middle of this message.]\n\n{tail}"


def clean_name(name: str, mask: Mask) -> str:
    """Make an id or a name fit to store. A changed name gains a digest, so that different names stay different."""
    if _UUID_OR_NUMBER.fullmatch(name):
        return name
    cleaned = mask(storable(name[: MAX_NAME_CHARS + _MARGIN]))[:MAX_NAME_CHARS]
    return name if cleaned == name else f"{cleaned}~{digest(name)[:8]}"


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode("utf-8", "surrogatepass")).hexdigest()[:32]
