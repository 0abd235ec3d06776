"""What the owner can do about a run whose batch was rejected."""

from hilo.consolidate.halts import Halt
from hilo.consolidate.runs import MAIN_KINDS, Run


def next_step_for(run: Run) -> str:
    """The commands that get past a rejected batch. Empty for other halts, whose reasons name their own fix."""
    if run.halt is not Halt.REJECTED or not (batch := run.next_batch):
        return ""
    flag = f"-a {run.agent}" if run.kind in MAIN_KINDS else run.id
    choices = [f"`hilo run accept {flag}` shows the lost lines and can publish them"] if batch.acceptable else []
    if batch.attempts > 1 or choices:
        choices += [f"`hilo run rebuild {flag}` starts the run afresh", f"`hilo run skip {flag}` passes over the batch"]
    return f"Or: {'; '.join(choices)}." if choices else ""
