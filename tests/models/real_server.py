"""A real model on `transformers serve`. Run by `make test-models`; its name keeps plain pytest from collecting it."""

import os
import sys
from pathlib import Path

import pytest

from support.servers import model_process

MODEL = os.environ.get("APIBANK_TEST_MODEL", "HuggingFaceTB/SmolLM2-360M-Instruct")


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """The options that point a command at the model."""
    command = [Path(sys.executable).with_name("transformers"), "serve", MODEL, "--device", "cpu", "--dtype", "float32"]
    with model_process(command, tmp_path_factory.mktemp("server") / "log") as url:
        yield ("--model", MODEL, "--base-url", url, "--max-tokens", 40, "--concurrency", 1, "--timeout", 900, "--json")


@pytest.mark.parametrize("calling", [(), ("--native",)])
def test_a_real_model_is_run_scored_and_resumed(cli, served, calling):
    first, second = (cli("run", "--dataset", "starter", "--limit", limit, *calling, *served).json for limit in (1, 2))
    assert (first["scored"], second["scored"], second["server_faults"]) == (1, 2, {})
    assert 0 < first["prompt_tokens"] < second["prompt_tokens"]
    assert 0 < second["completion_tokens"] <= 80


def test_a_real_models_attempt_at_a_dialogue_ends_with_a_verdict(cli, served):
    report = cli("generate", "--dataset", "tried", "--attempts", 1, *served).json
    assert (report["attempts"], report["server_faults"], report["tokens_estimated"]) == (1, {}, False)
    assert report["accepted"] + len(report["rejects"]) == 1
