"""On the main node: embedding for joined computers, with its own key and within limits that they all share."""

import base64
import math
from datetime import datetime, timedelta
from typing import Annotated

from pydantic import BaseModel, Field

from hilo import clock
from hilo.consolidate.cost.meter import estimate_tokens
from hilo.errors import HiloError
from hilo.home import database
from hilo.home.computers import Computer, NotAllowedError
from hilo.home.database import transaction
from hilo.home.layout import Home
from hilo.home.main_node import RateLimitedError
from hilo.home.settings import OPENAI_URL, NodeSettings, node_settings
from hilo.index.openai_embedder import OpenAIEmbedder

_WINDOW = timedelta(minutes=1)


class Wanted(BaseModel):
    model: str
    texts: list[Annotated[str, Field(max_length=20_000)]] = Field(min_length=1, max_length=512)


def embed(home: Home, computer: Computer, wanted: Wanted) -> dict[str, object]:
    node = node_settings(home)
    if not computer.named("owner"):
        raise NotAllowedError("This token owns no agent to embed for.", "See `hilo computer list` there.")
    if not (model := node.fleet_embedder_model):
        raise HiloError("It embeds for no other computer.", "Run `hilo config set fleet_embedder_model=MODEL` there.")
    if wanted.model != model:
        raise HiloError(f"It embeds with {model} only.", f"Run `hilo agent set NAME embedder_model={model}` here.")
    _take_turn(home, node, sum(map(estimate_tokens, wanted.texts)))
    url = (node.fleet_embedder_url or OPENAI_URL).rstrip("/")
    vectors = OpenAIEmbedder(home, url, model, node.fleet_embedder_key_env).embed(wanted.texts)
    return {"dimensions": vectors.shape[1], "vectors": base64.b64encode(vectors.astype("<f4").tobytes()).decode()}


def _take_turn(home: Home, node: NodeSettings, tokens: int) -> None:
    """Count a request against the minute's limits, or refuse it. One above the limit gets a minute to itself."""
    now = clock.now()
    with database.connect(home) as db, transaction(db):
        db.execute(
            "DELETE FROM embedding_calls WHERE at NOT BETWEEN ? AND ?",
            (clock.stamp(now - _WINDOW), clock.stamp(now + _WINDOW)),
        )
        calls, used, oldest = db.execute("SELECT count(*), total(tokens), min(at) FROM embedding_calls").fetchone()
        if calls and (calls >= node.fleet_embedder_requests or used + tokens > node.fleet_embedder_tokens):
            limit = RateLimitedError("Its computers have used this minute's embeddings.", "Try again in a minute.")
            limit.seconds = math.ceil((datetime.fromisoformat(oldest) + _WINDOW - now).total_seconds()) + 1
            raise limit
        db.execute("INSERT INTO embedding_calls VALUES (?, ?)", (clock.stamp(now), tokens))
