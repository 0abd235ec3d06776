"""What a provider's HTTP failure means for the run, and the short retries worth making at once."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from tenacity import Retrying, retry_if_exception, stop_after_attempt

from hilo import clock
from hilo.consolidate.connections.deadlines import StalledError
from hilo.consolidate.halts import Halt, HaltError, declined, rejected, too_large
from hilo.errors import HiloError
from hilo.home import network

KEPT = "The messages are kept; `hilo consolidate` goes on from here."
_LONGEST_RETRY_WAIT = timedelta(seconds=10)
_LONGEST_BELIEVED_WAIT = timedelta(days=31)
_TOO_LONG = re.compile(r"too long|too large|context.(length|window|size)|maximum context", re.IGNORECASE)
_NO_CREDIT = re.compile(r"credit balance|insufficient.quota|billing.(error|hard.limit|not.active)", re.IGNORECASE)
_USAGE_LIMIT = re.compile(r"usage limit", re.IGNORECASE)
_REGAIN = re.compile(r"(\d{4}-\d\d-\d\d) at (\d\d:\d\d) UTC")
_FILTERED = re.compile(r"content.(filter|policy|management)|usage polic|invalid_prompt", re.IGNORECASE)
# Errors that neither waiting nor another batch mends, by the provider's code, with what the owner can do.
_LASTING = {
    "enforced_spend_limit_reached": "Raise the spend limit in the provider's console.",
    "contract_spend_limit_reached": "Ask the provider to raise the contract's spend limit.",
    "organization_on_hold": "Ask the provider why the organization is on hold.",
    "cmek_key_disabled": "Enable the organization's encryption key again.",
    "inference_geo_required": "Set a default inference region for the workspace, or use another workspace.",
}


def from_status(
    status: int, message: str, headers: Mapping[str, str], key_name: str, code: str | None = None
) -> HaltError:
    """The halt for an HTTP error. `code` is the provider's name for it, which some programs put only in the message."""
    said = f"({status}: {brief(message)})"
    if stopped := lasting(said, f"{code} {message}"):
        return stopped
    if status == 402 or _NO_CREDIT.search(message):
        return HaltError(Halt.OWNER, f"The account is out of credit {said}.", f"Add credit. {KEPT}")
    if status in (401, 403):
        # The server's words are left out: some repeat the key.
        return HaltError(Halt.OWNER, f"The server refused {key_name} ({status}).", f"Set a valid one. {KEPT}")
    # One request above a whole minute's tokens: no wait is long enough.
    if status == 429 and "request too large" in message.lower():
        return too_large(f"The batch is too large for the account's rate limit {said}.")
    if status == 429 or _USAGE_LIMIT.search(message):
        return HaltError(Halt.LIMIT, f"A rate or usage limit was reached {said}.", KEPT, _lifts_at(message, headers))
    if status == 413 or _TOO_LONG.search(message):
        return too_large(f"The batch is too large for the model {said}.")
    if status >= 500 or status in (408, 409):
        return HaltError(Halt.UNAVAILABLE, f"The server is unavailable {said}.", KEPT, _lifts_at(message, headers))
    if status == 404:
        return HaltError(Halt.OWNER, f"The model or address is unknown {said}.", "Check `model` and `base_url`.")
    if _FILTERED.search(f"{code} {message}"):
        return declined(f"{status}: {message}")
    return rejected(f"The server refused the request {said}.")


def lasting(said: str, codes: str) -> HaltError | None:
    """The halt for an error that only the owner can mend, if `codes` names one."""
    if code := next((name for name in _LASTING if name in codes), None):
        return HaltError(Halt.OWNER, f"The account is stopped by {code} {said}.", f"{_LASTING[code]} {KEPT}")
    return None


def for_owner(error: HiloError) -> HaltError:
    """A fault of the proxy or the certificates, as a halt that only the owner can mend."""
    return HaltError(Halt.OWNER, error.cause, error.next_step)


def unreachable(url: object, route: str, error: Exception | None, next_step: str = KEPT) -> HaltError:
    if error and (obstacle := network.obstacle(error, url)):
        return for_owner(obstacle)
    return HaltError(Halt.UNAVAILABLE, f"The connection to {url}{route} failed or broke off.", next_step)


def check_key(variable: str, key: str) -> None:
    """Refuse a key that cannot go into a header."""
    if not (key.isascii() and key.isprintable()):
        raise HaltError(Halt.OWNER, f"{variable} holds characters that no key has.", "Paste the key again.")


def brief(text: str) -> str:
    """A provider's words, short and on one line."""
    return " ".join(text.split())[:300].rstrip(".")


def briefly_retrying() -> Retrying:
    """Two more tries within seconds save a half-done turn. A longer wait belongs to the schedule, not to a sleep."""
    return Retrying(
        retry=retry_if_exception(_passes_soon),
        wait=lambda state: max(
            _wait(state.outcome and state.outcome.exception()).total_seconds(), state.attempt_number / 2
        ),
        stop=stop_after_attempt(3),
        reraise=True,
    )


def _passes_soon(error: BaseException) -> bool:
    passing = isinstance(error, HaltError) and error.halt in (Halt.LIMIT, Halt.UNAVAILABLE)
    return passing and not isinstance(error, StalledError) and _wait(error) <= _LONGEST_RETRY_WAIT


def _wait(error: object) -> timedelta:
    return error.resume_at - clock.now() if isinstance(error, HaltError) and error.resume_at else timedelta()


def _lifts_at(message: str, headers: Mapping[str, str]) -> datetime | None:
    after = headers.get("retry-after", "")
    try:
        if regain := _REGAIN.search(message):
            moment = datetime.fromisoformat(f"{regain[1]}T{regain[2]}Z")
        elif after[:1].isdigit():
            moment = clock.now() + timedelta(seconds=float(after))
        else:
            moment = parsedate_to_datetime(after).astimezone(UTC)
    except (ValueError, OverflowError):
        return None
    return min(moment, clock.now() + _LONGEST_BELIEVED_WAIT)
