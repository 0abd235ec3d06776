"""What each way in which `claude` fails means for the run."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from hilo import clock
from hilo.consolidate.connections import http_failures
from hilo.consolidate.connections.http_failures import KEPT, brief
from hilo.consolidate.halts import Halt, HaltError, rejected, too_large

_LONGEST_LIMIT_SECONDS = 32 * 24 * 3600
_LOG_IN = f"Run `claude auth login` as the user that runs Hilo. {KEPT}"
_SEE_DOCTOR = f"Run `hilo doctor`, and see that `claude -p hello` works. {KEPT}"


def from_result(result: Mapping[str, Any], lifts_at: float | None) -> HaltError:
    """The halt for a result with `is_error`. Its `subtype` is no guide: it says "success" when the API failed."""
    said = str(result.get("result") or "; ".join(map(str, result.get("errors") or [])) or result.get("subtype"))
    status, kind = result.get("api_error_status"), result.get("api_error")
    if kind == "no_credential":
        return logged_out()
    if status == 401:
        return HaltError(Halt.OWNER, "Claude Code's login was refused (401).", _LOG_IN)
    if result.get("terminal_reason") == "prompt_too_long":
        return too_large("The batch is too large for the model.")
    if lasting := http_failures.lasting(f"({brief(said)})", f"{result.get('api_error_code')} {said}"):
        return lasting
    if kind == "usage_limit_reached" or status == 429:
        now = clock.now().timestamp()
        believed = lifts_at is not None and now < lifts_at < now + _LONGEST_LIMIT_SECONDS
        resume_at = datetime.fromtimestamp(lifts_at, UTC) if lifts_at and believed else None
        return HaltError(Halt.LIMIT, f"Claude Code reached a rate or usage limit ({brief(said)}).", KEPT, resume_at)
    if isinstance(status, int):
        return http_failures.from_status(status, said, {}, "Claude Code's login")
    if str(result.get("subtype")).startswith("error_max_"):
        return rejected(f"Claude Code stopped at a limit of its own ({brief(said)}).")
    if kind == "connection_failed" or result.get("terminal_reason") == "api_error":
        return HaltError(Halt.UNAVAILABLE, f"Claude Code could not reach the model ({brief(said)}).", KEPT)
    return HaltError(Halt.OWNER, f"Claude Code failed ({brief(said)}).", _SEE_DOCTOR)


def logged_out() -> HaltError:
    return HaltError(Halt.OWNER, "Claude Code is not logged in.", _LOG_IN)


def exited(stderr: str, *, started: bool) -> HaltError:
    said = brief(stderr.strip().rpartition("\n")[2]) or "it gave no reason"
    if started:
        return HaltError(Halt.UNAVAILABLE, f"Claude Code exited in the middle of the turn ({said}).", KEPT)
    return HaltError(Halt.OWNER, f"Claude Code did not start ({said}).", _SEE_DOCTOR)


def never_started(seconds: float) -> HaltError:
    return HaltError(Halt.OWNER, f"Claude Code did not answer within {seconds:g} s and was stopped.", _SEE_DOCTOR)


def no_tools() -> HaltError:
    return HaltError(
        Halt.OWNER,
        "Claude Code could not start Hilo's maintenance tools.",
        f"Reinstall Hilo, or have your organization's settings allow the MCP server named hilo. {KEPT}",
    )


def unexpected(behaviour: str) -> HaltError:
    return HaltError(
        Halt.OWNER, f"This Claude Code {behaviour}.", f"Update it and Hilo, or use connection=claude-api. {KEPT}"
    )
