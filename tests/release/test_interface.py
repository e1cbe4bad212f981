"""The commands and Python names of release 0.1.0 (commit ea23a73). A later release may add to them, and no more.

data/commands.json, data/json-keys.json and data/signatures.json hold what `command_tree`, `key_paths` and `signature`
gave at that commit. They are never made again.
"""

import inspect
import json
import shlex
import shutil
import subprocess
import sys
from enum import EnumType
from typing import Literal, get_args, get_origin

import pytest
import typer.main
from release.released import lost, recorded

import apibank

from support.needs import shared


def choices(parameter):
    kind = parameter.type_descriptor.annotation
    if isinstance(kind, EnumType):
        return [each.value for each in kind]
    return get_args(kind) if get_origin(kind) is Literal else None


def command_tree(command, path="apibank"):
    """By command: its arguments in order, and its options."""
    tree = {path: {"arguments": [], "options": {}}}
    for each in command.params:
        described = {"required": each.required, "many": each.multiple or each.nargs == -1, "default": each.default}
        described |= {"choices": choices(each), "min": each.min, "max": each.max, "envvar": each.envvar}
        if each.param_type_name == "argument":
            tree[path]["arguments"].append(described)
        else:
            for name in (*each.opts, *each.secondary_opts):
                tree[path]["options"][name] = described | {"flag": each.is_flag}
    for name, subcommand in getattr(command, "commands", {}).items():
        tree |= command_tree(subcommand, f"{path} {name}")
    return json.loads(json.dumps(tree))


def narrowed(then, now):
    """The ways in which an argument or option no longer takes what it did, or means something else."""
    if now is None:
        return ["gone"]
    kept = {name: now.get(name) == then.get(name) for name in ("default", "flag")}
    kept |= {name: not then.get(name) or now[name] == then[name] for name in ("many", "envvar")}
    kept["required"] = then.get("required") or not now["required"]
    kept["choices"] = now["choices"] is None or set(then.get("choices", ())) <= set(now["choices"])
    kept["min"] = now["min"] is None or ("min" in then and now["min"] <= then["min"])
    kept["max"] = now["max"] is None or ("max" in then and now["max"] >= then["max"])
    return [name for name, holds in kept.items() if not holds]


def test_every_command_still_takes_its_arguments_and_options(cli, monkeypatch):
    # Caught as Typer builds it, since where the commands are defined is private.
    built, build = [], typer.main.get_command
    monkeypatch.setattr(typer.main, "get_command", lambda app: built.append(build(app)) or built[-1])
    assert cli("--help").status == 0
    tree, released = command_tree(built[0]), recorded("commands")
    assert [path for path in released if path not in tree] == []
    broken = {}
    for path, command in released.items():
        then, now = (dict(enumerate(each["arguments"])) | each["options"] for each in (command, tree[path]))
        broken |= {(path, name): narrowed(then[name], now.get(name)) for name in then}
        broken |= {(path, name): ["new, and required"] for name in now if name not in then and now[name]["required"]}
    assert {place: faults for place, faults in broken.items() if faults} == {}


def key_paths(value, path="$"):
    """The path of every key, and with the type of every plain value but null."""
    if isinstance(value, dict):
        return {path}.union(*(key_paths(each, f"{path}.{key}") for key, each in value.items()))
    if isinstance(value, list):
        return {path}.union(*(key_paths(each, f"{path}[]") for each in value))
    kind = {bool: "boolean", int: "number", float: "number", str: "string"}.get(type(value))
    return {path, f"{path}: {kind}"} if kind else {path}


def test_every_command_still_exits_as_it_did_and_prints_its_json_keys(released, server, cli):
    broken = {}
    for step in recorded("json-keys"):  # In order, since some use what others made.
        outcome = cli(*shlex.split(step["command"].replace("@BASE_URL@", server.url)))
        if outcome.status != step["status"]:
            broken[step["command"]] = (outcome.status, outcome.stderr)
        elif step["status"] == 2 and (outcome.stdout or not outcome.stderr):
            broken[step["command"]] = "The complaint is not on stderr alone."
        elif "keys" in step and (gone := set(step["keys"]) - key_paths(outcome.json)):
            broken[step["command"]] = sorted(gone)
    assert broken == {}


def test_download_still_prints_its_json_keys(released, cli, tmp_path):
    name = "lv1-lv2-samples/level-1-given-desc/Calculator-level-1-1.jsonl"
    (tmp_path / "source" / name).parent.mkdir(parents=True)
    shutil.copyfile(shared(f"api-bank/release/{name}"), tmp_path / "source" / name)
    (tmp_path / "model").mkdir()
    for part in ("tokenizer.json", "model.onnx"):  # A broken model is reported, and needs no network.
        (tmp_path / "model" / part).write_text("Test data")
    printed = cli("download", "--from", "source", "--model", "model", "--json").json
    assert (
        lost({"datasets": {"official": {"added": 1, "unchanged": 0, "differing": []}}, "unreadable": []}, printed) == []
    )
    assert {"$.absent[]: string", "$.model_problem: string"} <= key_paths(printed)


def test_the_module_runs_on_the_database_that_the_environment_names(released, tmp_path, monkeypatch):
    monkeypatch.setenv("APIBANK_DB", str(released.rename(tmp_path / "named.db")))
    command = [sys.executable, "-m", "apibank", "datasets", "--json"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert "test-data" in [each["name"] for each in json.loads(printed)]
    assert apibank.load_benchmark("test-data").cases


def signature(function):
    return [
        {
            "name": each.name,
            "kind": each.kind.name,
            "default": None if each.default is each.empty else repr(each.default),
        }
        for each in inspect.signature(function).parameters.values()
    ]


def test_the_python_names_are_there_and_take_what_they_took(released):
    then = recorded("signatures")
    assert [name for name in then["names"] if name not in apibank.__all__ or not hasattr(apibank, name)] == []
    others = {"judge": apibank.load_benchmark("test-data", released).judge}
    for name, parameters in then["functions"].items():
        now = signature(others.get(name) or getattr(apibank, name))
        assert now[: len(parameters)] == parameters, name
        assert all(each["default"] or "VAR" in each["kind"] for each in now[len(parameters) :]), name


def test_a_call_has_its_parts():
    [call] = apibank.parse_calls("Sure: [Wiki('en', keyword='Oslo')]")
    assert (call.name, call.arguments, call.positional) == ("Wiki", {"keyword": "Oslo"}, ("en",))
    assert call == apibank.Call("Wiki", {"keyword": "Oslo"}, ("en",))
    assert apibank.Call("Wiki") == apibank.Call(name="Wiki", arguments={}, positional=())
    assert apibank.parse_calls("Test data") == []


def test_cases_and_verdicts_have_their_attributes(released):
    benchmark = apibank.load_benchmark("test-tasks", db=str(released))
    cases, gold = {case.id: case for case in benchmark.cases}, apibank.Call("Calculator", {"formula": "6*7"})
    case = cases["task-1#1"]
    assert (case.level, case.set_aside, case.calls, case.gold) == (3, False, [gold], gold)
    for protocol in ("execution", "paper"):
        right, wrong = (
            benchmark.judge(case.id, text, protocol) for text in ("[Calculator(formula='6*7')]", "Test data")
        )
        assert (right.correct, right.error, wrong.correct, wrong.error) == (True, None, False, "no_call")
        assert isinstance(right.reason, str) and wrong.reason
    [case] = apibank.load_benchmark("test-no-call", released).cases
    assert (case.calls, case.gold) == ([], None)


def test_what_is_unknown_raises_input_error(released):
    with pytest.raises(apibank.InputError):
        apibank.load_benchmark("unknown", released)
    benchmark = apibank.load_benchmark("test-tasks", released)
    for case_id, protocol in (("unknown#0", "execution"), ("task-1#0", "unknown")):
        with pytest.raises(apibank.InputError):
            benchmark.judge(case_id, "", protocol=protocol)
