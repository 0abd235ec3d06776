"""Putting the question to an OpenAI-compatible server."""

from contextlib import closing

import openai

from hilo.consolidate.connections.openai_chat.client import ChatClient
from hilo.consolidate.connections.openai_chat.server import ChatServer
from hilo.consolidate.connections.openai_chat.truncation import looks_cut, truncated
from hilo.consolidate.cost.meter import Call, estimate_tokens
from hilo.formation.question import Question, too_late
from hilo.home.waiting import within
from hilo.memory.agent import Agent


def send(agent: Agent, question: Question, call: Call) -> str:
    messages = [{"role": "system", "content": question.system}, {"role": "user", "content": question.message}]
    with closing(ChatClient(ChatServer(agent), question.seconds_left(), call.max_output, [])) as client:
        question.seconds_left()
        call.sent = True
        try:
            completion = within(question.seconds_left, lambda: client.complete(messages, call))
        except openai.APITimeoutError:
            raise too_late() from None
    read, sent = completion.usage.prompt_tokens or 0, estimate_tokens(question.system + question.message)
    if looks_cut(read, sent):
        raise truncated(read, sent)
    return str(completion.choices[0].message.content or "")
