"""Functions for an OpenAIServer that behave as particular servers are described to."""

import json
from dataclasses import replace

from tests.support.anthropic_server import batch_in, faithful_calls
from tests.support.homes import make_agent
from tests.support.loopback import Response
from tests.support.openai_server import ChatReply, chat_failure, faithful_chat


def chat_agent(home, server, **changes):
    return make_agent(home, **{"connection": "openai-chat", "base_url": f"{server.url}/v1", "model": "small"} | changes)


def refusal(message, status=400, **fields):
    return Response({"error": {"message": message, "type": "invalid_request_error", "code": None} | fields}, status)


def prompt_tokens(messages, tools, bytes_per_token=4):
    """Four more for each message's marks in the chat template."""
    texts = [json.dumps(tools), *(it["content"] + json.dumps(it.get("tool_calls", "")) for it in messages)]
    return sum(round(len(text.encode()) / bytes_per_token) + 4 for text in texts)


def reading_first(*rounds):
    """A model that makes each of these calls in a reply of its own, and then saves the batch."""

    def reply(request):
        done = sum(message["role"] == "assistant" for message in request.body["messages"])
        return ChatReply([rounds[done]]) if done < len(rounds) else faithful_chat(request)

    return reply


def ollama(context, model=faithful_chat, bytes_per_token=4, keep=4):
    """Drops the oldest messages but the system's and the last, then cuts what is still too long to about half."""

    def reply(request):
        (system, *rest), tools = request.body["messages"], request.body.get("tools")
        while (read := prompt_tokens([system, *rest], tools, bytes_per_token)) > context and rest[1:]:
            rest.pop(0)
        read = read if read <= context else context - (context - keep) // 2
        return replace(model(request), usage={"prompt_tokens": read, "completion_tokens": 50})

    return reply


VLLM_WORDINGS = (
    "However, you requested {total} tokens ({prompt} in the messages, {limit} in the completion).",
    "However, you requested {limit} output tokens and your prompt contains at least {counted} input tokens.",
    "'max_tokens' is too large: {limit}. Your request has {prompt} input tokens.",
    "",
)


def vllm(context, wording, model=faithful_chat):
    def reply(request):
        limit, prompt = request.body["max_tokens"], prompt_tokens(request.body["messages"], request.body["tools"], 3)
        if limit > context:
            return refusal(f"max_tokens={limit} cannot be greater than max_model_len=max_total_tokens={context}.")
        if prompt + limit > context:
            detail = wording.format(total=prompt + limit, prompt=prompt, limit=limit, counted=context - limit + 1)
            return refusal(f"This model's maximum context length is {context} tokens. {detail}")
        return replace(model(request), usage={"prompt_tokens": prompt, "completion_tokens": 50})

    return reply


def openai_model(responses, *, takes_none=False, chat=faithful_chat):
    """A reasoning model: chat completions take tools only with no reasoning, and some models always reason."""

    def reply(request):
        body = request.body
        if request.path.endswith("/responses"):
            return responses(request)
        if "max_tokens" in body:
            message = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
            return refusal(message, code="unsupported_parameter", param="max_tokens")
        if body.get("reasoning_effort") == "none" and not takes_none:
            return refusal("This model does not support 'none'.", code="unsupported_value", param="reasoning_effort")
        if "tools" in body and body.get("reasoning_effort") != "none":
            return refusal("Function tools are not supported with reasoning here.", param="reasoning_effort")
        return chat(request)

    return reply


def no_such_route(_):
    return chat_failure(404, "Not Found")


def response(*items, **fields):
    usage = {"input_tokens": 3000, "output_tokens": 200}
    return Response({"status": "completed", "error": None, "output": list(items), "usage": usage} | fields)


def function_call(name, arguments, number=0):
    ids = {"id": f"fc_{name}{number}", "call_id": f"call_{name}{number}"}
    return {"type": "function_call", "name": name, "arguments": json.dumps(arguments)} | ids


def said(text):
    return {"type": "message", "id": "msg_1", "role": "assistant", "content": [{"type": "output_text", "text": text}]}


def faithful_response(request):
    calls = faithful_calls(batch_in(request.body["input"][1]["content"]))
    return response(*(function_call(*call, number) for number, call in enumerate(calls)))
