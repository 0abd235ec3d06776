"""Made-up credentials, generated at test time so that none is ever committed."""

import random
import string

ALPHANUMERIC = string.ascii_letters + string.digits


def fake_api_key() -> str:
    """A new key in Anthropic's format, which `redact` turns into `[redacted anthropic-key]` wherever it stands."""
    return "sk-ant-api03-" + "".join(random.SystemRandom().choices(ALPHANUMERIC, k=93)) + "AA"
