"""What an operation would do and who would pay, in the sentences that the owner confirms. No model is called."""

from contextlib import suppress
from dataclasses import dataclass, field

from hilo.actions.runs.estimate import (
    Estimate,
    cost_in_words,
    estimate,
    nights_in_words,
    review_in_words,
    upkeep_in_words,
)
from hilo.capture.sources import with_current_problems
from hilo.consolidate.cost import meter, spending
from hilo.consolidate.cost.payer import missing_key, payer
from hilo.consolidate.runs import NIGHTLY, Run
from hilo.home import database
from hilo.index.embedders import disclosure, settings_for
from hilo.index.embedding_due import texts_to_embed
from hilo.memory.agent import Agent
from hilo.memory.folders import NotesUnavailableError
from hilo.text.display import count, money


@dataclass(frozen=True)
class Preview:
    lines: list[str]
    warnings: list[str] = field(default_factory=list)
    # The batches and other turns of a model that someone pays for. More of them is a reason to ask again.
    paid_turns: int = 0
    # Those of the warnings that no later capture repeats, such as for a line that could not be read.
    passing: list[str] = field(default_factory=list)


def of_consolidating(agent: Agent, kind: str = NIGHTLY) -> Preview:
    planned = estimate(agent, kind)
    resumed = [f"Run {planned.run} is unfinished, and goes on. Its verified batches are not read again."]
    return _of_start(agent, planned, resumed if planned.run else [])


def of_rebuilding(agent: Agent, run: Run) -> Preview:
    first = f"Run {run.id} is given up. A new run reads its messages again, with those that have come since."
    if run.batches_verified:
        again = "paid for again" if payer(agent) else "read again"
        first += f" That includes its {count(run.batches_verified, 'verified batch')}, {again}. Saved notes stay."
    return _of_start(agent, estimate(agent, rebuilding=run), [first])


def of_skipping(run: Run) -> Preview:
    batch = f"batch {run.next_batch.label}" if run.next_batch else "the next batch"
    kept = "Its messages stay stored. Nobody pays for this, and later batches wait for the next start."
    return Preview([f"Nothing of {batch} of run {run.id} will reach the notes.", kept])


def of_indexing(agent: Agent) -> Preview:
    work = "The search index is brought up to the notes and conversations."
    return Preview([work, *(_embedding(agent, "To embed now") or ["Nobody pays, and no text leaves this machine."])])


def of_connection(agent: Agent) -> Preview:
    """Who does an agent's runs, who pays for them, and how much they can cost."""
    settings, variable = agent.settings, missing_key(agent)
    if not settings.model_in_use:
        return Preview(["Runs keep the owner's own sentences, chosen by rules. No model is asked, and nobody pays."])
    server = f" at {settings.base_url}" if settings.base_url and settings.connection != "claude-code" else ""
    lines = [f"Runs send what was said, and the notes, to {settings.model} through {settings.connection}{server}."]
    if paying := payer(agent):
        cap = min(settings.daily_tokens, agent.node.daily_tokens)
        least, most = (meter.dollars(settings, it) for it in (meter.Tokens(input=cap), meter.Tokens(output=cap)))
        price = f", which would cost {money(least)} to read or {money(most)} to write."
        price = ". Hilo does not know this model's price." if most is None else price
        lines.append(f"They are paid by {paying}. They pause at {cap:,} tokens a day{price}")
    else:
        lines.append("No account pays for them.")
    return Preview(lines, [f"There is no key in {variable} yet, so a run would fail."] if variable else [])


def _of_start(agent: Agent, planned: Estimate, lines: list[str]) -> Preview:
    chores = [
        it.strip() for it in (upkeep_in_words(planned.upkeep_tokens), review_in_words(planned.review_tokens)) if it
    ]
    lines = [*lines, *(_work(agent, planned) if planned.batches else ["Nothing new to consolidate."]), *chores]
    if chores and planned.payer and not planned.batches:
        lines.append(f"That is paid by {planned.payer}.")
    lines += _embedding(agent, "Then what the run writes is embedded. Waiting for that already")
    with database.connect(agent.home) as db:
        lasting = [problem for source in with_current_problems(db, agent.name) for problem in source.problems]
    passing = [it for it in planned.warnings if it not in lasting]
    turns = planned.batches_total + len(chores)
    warnings = [*passing, *dict.fromkeys(lasting), *(of_connection(agent).warnings if turns else ())]
    return Preview(lines, warnings, turns if planned.payer else 0, passing)


def _work(agent: Agent, planned: Estimate) -> list[str]:
    by = agent.settings.model_in_use or "rules"
    work = f"{count(planned.messages, 'message')} in {count(planned.batches_total, 'batch')}, by {by}."
    if planned.left_pending:
        work += f" {count(planned.left_pending, 'message')} will stay pending for another run."
    if not agent.settings.model_in_use:
        return [work, "No model is asked, so reading them costs nothing."]
    cost = cost_in_words(planned.connection, planned.estimated_tokens, planned.estimated_dollars, planned.payer)
    with database.connect(agent.home) as db:
        left = (
            agent.settings.daily_tokens - spending.of_agent(db, agent.name, meter.midnight(agent.settings.zone)).tokens
        )
    if left < planned.estimated_tokens:
        cost += f" Only {max(left, 0):,} are left of today's cap, so the run may pause."
    return [work, cost + nights_in_words(planned.nights)]


def _embedding(agent: Agent, opening: str) -> list[str]:
    """What a remote embedder would be sent now. Conversations and shared notes never go to one."""
    if not (leaves := disclosure(agent.settings)):
        return []
    texts = list(texts_to_embed(agent.tree, agent.settings))
    for folder in agent.notes_folders():
        with suppress(NotesUnavailableError):  # the refresh passes over it too
            texts += texts_to_embed(folder, agent.settings) if settings_for(folder, agent.settings).semantic else ()
    tokens = sum(map(meter.estimate_tokens, texts))
    due = f"{count(len(texts), 'passage')}, about {tokens:,} tokens, at a price that Hilo does not know"
    return [f"{opening}: {due if texts else 'nothing'}.", leaves]
