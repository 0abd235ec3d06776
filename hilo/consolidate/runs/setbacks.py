"""What a run does with a batch that failed: split it, set its conversation aside, or stand still."""

from hilo.consolidate import batch_spans
from hilo.consolidate.connections.deadlines import StalledError
from hilo.consolidate.halts import MAX_ATTEMPTS, DeclinedError, Halt, HaltError
from hilo.consolidate.runs import BatchRecord, Run, freeze, progress, set_aside
from hilo.home.database import Database, transaction
from hilo.memory.agent import Agent

# A model that fails even on a sixteenth of a batch will not be helped by paying for smaller ones.
_MAX_SIZE_SPLITS = 4
_BY_SIZE, _BY_CONVERSATION = "ab", "xy"
# When this many conversations fail in a row, the fault is the model's, and going on would only empty the queue.
_MODEL_AT_FAULT = 3


def get_past(db: Database, agent: Agent, run: Run, record: BatchRecord, error: HaltError) -> bool:
    """Deal with a failed attempt. Returns whether the run can go on; if not, the run is marked as halted."""
    if error.halt is Halt.TOO_LARGE and _split_by_size(db, run, record):
        return True
    if _is_lasting(db, run, record, error):
        reason, declined = agent.tree.masked(error.cause), isinstance(error, DeclinedError)
        if give_up(db, run, record, reason, declined=declined):
            return True
    if error.halt is Halt.TOO_LARGE:
        error.halt = Halt.REJECTED
    progress.mark_halted(db, run, record.id, error, agent.tree.masked(str(error)))
    return False


def give_up(db: Database, run: Run, record: BatchRecord, reason: str, *, declined: bool = False) -> bool:
    """Narrow the batch down to the conversation at fault, or set that one aside. False if that would not help."""
    spans = freeze.spans_of(db, record.id)
    if halves := batch_spans.by_conversation(spans):
        # Each half gets at least one attempt of its own.
        attempts = min(record.attempts + (not declined), MAX_ATTEMPTS - 1)
        progress.replace_batch(db, run, record, dict(zip(_BY_CONVERSATION, halves, strict=True)), attempts)
        return True
    if not (conversation := _conversations(db, record)):
        return False
    if not declined and len(set_aside.failed_in_a_row(db, run.agent) | conversation) >= _MODEL_AT_FAULT:
        return False
    # The other pieces of a batch that was split for its size would fail as this one did.
    pieces = [it for it in run.batches if it.state == "pending" and it.number == record.number]
    with transaction(db):
        for piece in [record] if declined else pieces:
            if _conversations(db, piece) == conversation:
                progress.mark_skipped(db, piece.id)
                set_aside.add(db, piece.id, reason, declined)
    return True


def _split_by_size(db: Database, run: Run, record: BatchRecord) -> bool:
    if sum(letter in _BY_SIZE for letter in record.position) >= _MAX_SIZE_SPLITS:
        return False
    if halves := batch_spans.halves(freeze.spans_of(db, record.id)):
        progress.replace_batch(db, run, record, dict(zip(_BY_SIZE, halves, strict=True)), record.attempts)
    return halves is not None


def _is_lasting(db: Database, run: Run, record: BatchRecord, error: HaltError) -> bool:
    """Whether another attempt at the same batch is not worth making."""
    if isinstance(error, StalledError):
        # One stall is taken for an outage, but a text can stall a model every time.
        return run.halt is error.halt and run.halts + 1 >= MAX_ATTEMPTS and _others_wait(db, run)
    if error.halt not in (Halt.REJECTED, Halt.TOO_LARGE):
        return False
    if isinstance(error, DeclinedError) or record.attempts + 1 >= MAX_ATTEMPTS:
        return True
    if _conversations(db, record) <= {it.conversation for it in run.set_aside}:
        return True
    # A conversation that is too large is set aside only if it holds others up. Alone, it waits for the owner.
    return error.halt is Halt.TOO_LARGE and _others_wait(db, run)


def _others_wait(db: Database, run: Run) -> bool:
    """Whether the run holds more than one conversation. Its checkpoint moves for all of them or for none."""
    return len(set[str]().union(*(_conversations(db, it) for it in run.batches))) > 1


def _conversations(db: Database, record: BatchRecord) -> set[str]:
    return {span.message.conversation for span in freeze.spans_of(db, record.id)}
