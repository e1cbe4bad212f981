"""A task for Inspect. Its code is one fixed file, and all that people wrote is in the data beside it."""

import json
import shutil
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from apibank.agent.conversation import answer_text
from apibank.core.errors import InputError
from apibank.core.paths import DATA
from apibank.core.phrases import plural
from apibank.core.records import Status
from apibank.env.world import World
from apibank.formats import native
from apibank.formats.chat import Message
from apibank.formats.dialogue_files import Life, Outgoing, Revision
from apibank.judge.decisions import Decision
from apibank.store.derived.stamps import EVALUATOR_VERSION
from apibank.store.dialogues import StoredDialogue
from apibank.store.exchange.card import Provenance
from apibank.store.exchange.case_chats import CaseChat, case_chats, with_objects
from apibank.store.exchange.folders import FolderFormat, Source, json_lines
from apibank.store.people import WORKBENCH
from apibank.store.prompts import choose_wording
from apibank.store.run_settings import RunSettings
from apibank.store.runs import PredictionKind

_TEMPLATE = DATA / "inspect"


def _write(source: Source, folder: Path) -> None:
    outgoing, provenance, set_aside = source.outgoing, Provenance(source), 0
    as_run = RunSettings(model="", base_url="", calling="native", statuses=source.statuses)
    instruction = choose_wording(source.db, source.dataset.name, as_run).instructions[PredictionKind.CALL]
    with json_lines(folder / "samples.jsonl") as add:

        def lives() -> Iterator[Life]:
            nonlocal set_aside
            for stored, chats in case_chats(source):
                scored = [chat for chat in chats if not chat.case.set_aside]
                set_aside += len(chats) - len(scored)
                if not scored:
                    outgoing.left_out[stored.dialogue.id] = "they have no case that is scored"
                    continue
                provenance.add(stored)
                source.counts["sample"] += len(scored)
                for chat in scored:
                    add(_sample(chat, instruction))
                yield _as_gold(stored)

        _write_gold(outgoing, lives(), folder / "gold.jsonl")
    if not source.counts["sample"]:
        raise InputError(f"These dialogues of {source.dataset.name} have no case to score, and a task needs one.")
    if set_aside:
        outgoing.notes.append(f"Set aside, and so not among the samples: {plural(set_aside, 'case')}.")
    about = {
        "dataset": source.dataset.name,
        "release_hash": source.dataset.hash,
        "evaluator_version": EVALUATOR_VERSION,
    }
    own_apis = source.world and _write_own_apis(source.world, outgoing, folder)
    settings = {"metadata": about, "has_world": source.world is not None, "own_apis": own_apis}
    (folder / "task.json").write_bytes(json.dumps(settings, indent=2).encode())
    shutil.copyfile(_TEMPLATE / "task.py", folder / "task.py")
    usage = (_TEMPLATE / "usage.md").read_text("utf-8")
    (folder / "README.md").write_bytes(provenance.card(usage).encode())


def _sample(chat: CaseChat, instruction: str) -> dict[str, Any]:
    case, prompt = chat.case, chat.prompt(instruction)
    gold = case.turn.replace(calls=tuple(call.corrected for call in case.turn.calls))
    return {
        "id": case.id,
        "input": list(map(_message, with_objects(prompt.messages))),
        "target": answer_text(gold),
        "metadata": {
            "dialogue": case.dialogue.id,
            "level": case.level,
            "decision": Decision.of(case.turn),
            "tools": [tool["function"] for tool in prompt.tools],
            "real_names": {offered: name for name, offered in chat.names().items() if offered != name},
        },
    }


def _message(message: Message) -> Message:
    calls = [
        {"id": call["id"], "function": call["function"]["name"], "arguments": call["function"]["arguments"]}
        for call in message.get("tool_calls", ())
    ]
    renamed = {"function" if key == "name" else key: each for key, each in message.items()}
    return renamed | ({"tool_calls": calls} if calls else {})


def _as_gold(stored: StoredDialogue) -> Life:
    """Only what the judge reads: no earlier revision, no comment, and nobody's name."""
    at, content = datetime.fromisoformat(stored.updated_at), stored.dialogue.without_spelling().replace(meta={})
    revision = Revision(author=WORKBENCH, created_at=at, content=content)
    return Life(status=Status.IMPORTED, author=WORKBENCH, updated_at=at, revisions=(revision,))


def _write_gold(outgoing: Outgoing, lives: Iterator[Life], path: Path) -> None:
    settings = outgoing.settings.replace(name="task", hash=None, archived=False, created_by=WORKBENCH)
    gold = Outgoing(settings, outgoing.world, outgoing.toolkits, (), lives, path.suffix)
    assert native.FORMAT.write
    with path.open("wb") as stream:
        stream.writelines(text.encode() for _, text in native.FORMAT.write(gold))


def _write_own_apis(world: World, outgoing: Outgoing, folder: Path) -> dict[str, str] | None:
    """The judge runs calls, so it needs a team's own Python. Returns how to register that."""
    if world.service and world.results_from == "sandbox":
        outgoing.notes.append(
            "The task cannot start this environment's server, so it compares calls with the recorded ones. "
            "Its verdicts may differ from those here."
        )
    if world.code is None:
        return None
    for path, code in world.code.sources:
        copy = folder / "apis" / path.relative_to(world.code.path.parent)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(code)
    tables = {name: world.plain_rows(name) for name in world.table_names}
    (folder / "tables.json").write_bytes(json.dumps(tables).encode())
    outgoing.notes.append(
        f"The folder holds the code of the environment {world.name}, in apis/. Read it before you share it."
    )
    return {"file": world.code.path.name, "now": f"{world.now:%Y-%m-%d %H:%M:%S}", "searcher": world.searcher.name}


FORMAT = FolderFormat("inspect", "Inspect task", "A folder that `inspect eval` runs, with our verdicts.", _write)
