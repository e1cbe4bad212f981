"""A real model on llama.cpp. Run by `make test-models`; its name keeps plain pytest from collecting it."""

import json
import shutil
from pathlib import Path

import pytest
from huggingface_hub import snapshot_download

from apibank.agent.endpoint import Endpoint
from apibank.demo.chat import Chat, ChatSettings
from apibank.demo.servers import check_server

from support.demo_steps import talk
from support.gguf_files import convert
from support.servers import model_process

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SHORT = {"max_tokens": 60}
# So small a model calls only when it is shown how, and llama.cpp's grammar holds it to the tools.
MUST_CALL = SHORT | {"tool_choice": "required", "chat_template_kwargs": {"show_a_call": True}}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    assert shutil.which("llama-server"), "llama-server is not on the PATH. conda-forge has it, in llama.cpp."
    folder = tmp_path_factory.mktemp("llama")
    convert(Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"])), folder / "model.gguf")
    template = Path(__file__).with_name("smollm2_tools.jinja")
    options = ["--jinja", "--chat-template-file", template, "--ctx-size", "2048", "--parallel", "1", "--threads", "1"]
    with model_process(["llama-server", "--model", folder / "model.gguf", *options], folder / "log") as base_url:
        yield base_url


def chat_with(starter, url, extra_body, **settings):
    endpoint = Endpoint(url, MODEL, extra_body=extra_body)
    return Chat(starter, endpoint, ChatSettings(toolkit="everyday", level=1, apis=("Calculator",), **settings))


def test_a_run_gets_native_calls(cli, db, url):
    options = ("--native", "--level", 2, "--limit", 2, "--concurrency", 1, "--extra-body", json.dumps(MUST_CALL))
    summary = cli(
        "run", "--dataset", "starter", "--model", MODEL, "--base-url", url, "--output", "out.jsonl", "--json", *options
    ).json
    assert (summary["scored"], summary["partial"], summary["adaptations"]) == (2, False, {})
    first = json.loads(Path("out.jsonl").read_text().splitlines()[0])
    assert first["pred"].startswith('{"name": "ToolSearcher", "arguments": {')


def test_the_live_chat_streams_words(starter, url):
    chat = chat_with(starter, url, SHORT | {"tool_choice": "none"})
    seen = talk(chat, "What is the capital of France?")
    assert "Paris" in chat.steps[-1].text
    assert len({each.words for each in seen}) > 3


def test_the_live_chat_runs_a_streamed_call_and_sends_its_result_back(starter, url):
    chat = chat_with(starter, url, MUST_CALL, step_limit=2)
    talk(chat, "Help me with the calculator: 12 * 7.")
    assert [call.name for _, call in chat.dialogue.calls()][:1] == ["Calculator"]
    assert "step limit" in chat.halt.text


def test_the_check_before_a_show_passes_a_result(url):
    labels = [each.label for each in check_server(Endpoint(url, MODEL, extra_body=MUST_CALL))]
    assert {"✓ It streams.", "✓ Native function calling.", "✓ It takes a tool's result."} <= set(labels)


def test_a_prompt_that_overflows_the_context_is_the_servers_refusal(starter, url):
    chat = chat_with(starter, url, SHORT)
    talk(chat, "Count on: " + " ".join(map(str, range(900))))
    assert "HTTP 400" in chat.halt.text
