"""Stand-ins for real servers: each wraps a script, and refuses or answers as its provider is reported to."""

import json
import re
from dataclasses import dataclass
from itertools import count, pairwise

from support.model_server import Raw, Stream, completion, failure, streamed

SIGNATURE, REASONING = "c2lnbmVk", "The user wants a call."


def calling_messages(body):
    return [message for message in body["messages"] if message.get("tool_calls")]


def _signature(call):
    return call.get("extra_content", {}).get("google", {}).get("thought_signature")


def _openai(body):
    if "max_tokens" in body:
        return failure(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    if body.get("temperature", 1) != 1:
        return failure(400, f"Unsupported value: 'temperature' does not support {body['temperature']} with this model.")
    for tool in body.get("tools", ()):
        if not re.fullmatch(r"[\w-]{1,64}", tool["function"]["name"]) or _lacks_items(tool):
            return failure(400, "Invalid schema for function: array schema missing items.")
    return None


def _lacks_items(schema):
    if isinstance(schema, dict):
        return (schema.get("type") == "array" and "items" not in schema) or any(map(_lacks_items, schema.values()))
    return isinstance(schema, list) and any(map(_lacks_items, schema))


def _openai_without_reasoning(body):
    if "tools" in body and body.get("reasoning_effort") != "none":
        return failure(400, "Function tools with reasoning_effort are not supported. Set reasoning_effort to 'none'.")
    return _openai(body)


def _claude_by_a_gateway(body):
    upstream = json.dumps({"error": {"message": "`temperature` is deprecated for this model."}})
    error = {"message": "Provider returned error", "code": 400, "metadata": {"raw": upstream}}
    return Raw(400, {"error": error}) if "temperature" in body else None


def _gemini(body):
    signatures = {_signature(message["tool_calls"][0]) for message in calling_messages(body)}
    if signatures - {SIGNATURE, "skip_thought_signature_validator"}:
        return Raw(400, [{"error": {"code": 400, "message": "Function call is missing a thought_signature."}}])
    return None


def _deepseek(body):
    if any("reasoning_content" not in message for message in calling_messages(body)):
        return failure(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")
    return None


def _takes_no_reasoning(body):
    if any("reasoning_content" in message for message in body["messages"]):
        return failure(400, "'messages.2': property 'reasoning_content' is unsupported")
    return None


def _old_mistral(body):
    messages = calling_messages(body)
    if any(message["content"] for message in messages):
        return failure(400, "Assistant message must have either content or tool_calls, but not both.")
    if ("tool", "user") in pairwise(message["role"] for message in body["messages"]):
        return failure(400, "Unexpected role 'user' after role 'tool'")
    if not all(re.fullmatch("[a-zA-Z0-9]{9}", call["id"]) for each in messages for call in each["tool_calls"]):
        return failure(400, "Tool call id must be a-z, A-Z, 0-9, with a length of 9.")
    return None


def _no_system_role(body):
    return failure(400, "System role not supported") if body["messages"][0]["role"] == "system" else None


def _signs(message):
    for call in (message["tool_calls"] or ())[:1]:
        call["extra_content"] = {"google": {"thought_signature": SIGNATURE}}


def _reasons(message):
    message["reasoning_content"] = REASONING


def _thinks_in_parts(message):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": REASONING}]}
    message["content"] = [thinking, {"type": "text", "text": message["content"] or ""}]


def _under_one_index(raw):
    message = raw.body["choices"][0]["message"]
    calls = [{"tool_calls": [call | {"index": 0}]} for call in message["tool_calls"] or ()]
    return Stream([message["content"] or "", *calls])


@dataclass(frozen=True)
class Provider:
    refuses: object = lambda body: None
    adds: object = lambda message: None
    """To each message that it answers with."""
    streams: object = streamed

    def serving(self, script):
        ids = count()

        def serve(request):
            if refusal := self.refuses(request.body):
                return refusal
            answer = script(request)
            answer = completion(answer) if isinstance(answer, str) else answer
            message = answer.body["choices"][0]["message"]
            for call in message["tool_calls"] or ():
                call["id"] = f"call_{next(ids)}"
            self.adds(message)
            return self.streams(answer) if request.body.get("stream") else answer

        return serve


PROVIDERS = {
    "GPT-5": Provider(_openai),
    "GPT-5.6": Provider(_openai_without_reasoning),
    "Claude": Provider(_claude_by_a_gateway),
    "Gemini": Provider(_gemini, _signs, _under_one_index),
    "DeepSeek": Provider(_deepseek, _reasons),
    "takes no reasoning back": Provider(_takes_no_reasoning, _reasons),
    "Magistral": Provider(adds=_thinks_in_parts),
    "old Mistral": Provider(_old_mistral),
    "no system role": Provider(_no_system_role),
}
