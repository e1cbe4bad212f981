"""What a dialogue of 500 turns costs against one of 50, when each result has 100 KB."""

import json
import resource
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from apibank.core.calls.call import Call, format_call
from apibank.core.records import Dialogue, RecordedCall, Turn
from apibank.env.replay import environment_for
from apibank.env.world import World
from apibank.store.datasets import create_dataset, dataset_world
from apibank.store.dialogues import add_dialogues, dialogue_key
from apibank.store.people import WORKBENCH
from apibank.workspace import open_workspace
from benchmarks import servers
from benchmarks.browser import chromium, new_page, settle, shown
from benchmarks.figures import Figure
from benchmarks.stage import Stage, address

SHORT, LONG = 50, 500
_MOST_TIMES, _MOST_SECONDS = 12, 2
_NAME = "ledger"
_APIS = '''
from random import Random
from apibank import Id, Sandbox, Toolkit

ledger = Toolkit("ledger")


@ledger.query
def list_orders(box: Sandbox, account: Id, topic: str, since: str) -> list[dict]:
    """List an account's orders."""
    dice, goods = Random(account), "lamp chair table kettle blanket mirror shelf carpet".split()
    return [
        {
            "order": f"R{dice.randrange(10**8)}",
            "total": dice.randrange(100, 10**6) / 100,
            "placed": f"2025-{dice.randint(1, 12):02}-{dice.randint(1, 28):02} {dice.randint(10, 20)}:30",
            "note": "A {} and a {}, left with the neighbour as the customer asked.".format(*dice.sample(goods, 2)),
        }
        for _ in range(700)
    ]
'''


@dataclass(frozen=True)
class Sample:
    stage: Stage
    answers: Path

    def processor_seconds(self, command: str) -> float:
        rest = [_NAME] if command == "verify" else [str(self.answers), "--dataset", _NAME]
        return _apibank(self.stage.db.path, command, *rest)


def measure(scratch: Path) -> Iterator[Figure]:
    for with_world, kind in ((True, "with an environment"), (False, "without an environment")):
        short, long = (build(scratch / f"{turns} {kind}", turns, with_world) for turns in (SHORT, LONG))
        for command in ("verify", "score"):
            few, many = (each.processor_seconds(command) for each in (short, long))
            yield Figure(f"{command}, {kind}", many / few, "x", _MOST_TIMES, f"{few:.1f} s and {many:.1f} s")
        yield from _pages(long.stage, kind)


def build(folder: Path, turns: int, with_world: bool) -> Sample:
    folder.mkdir()
    path, apis, answers = folder / "annotations.db", folder / "apis.py", folder / "answers.json"
    apis.write_text(_APIS)
    _apibank(path, "worlds", "add", _NAME, str(apis), "--now", "2026-05-04")
    db = open_workspace(path)
    create_dataset(db, "source", world=_NAME, user=WORKBENCH)
    create_dataset(db, _NAME, world=_NAME if with_world else None, user=WORKBENCH)
    dialogue = _dialogue(dataset_world(db, "source"), turns, with_world)
    add_dialogues(db, _NAME, [dialogue], user=WORKBENCH)
    calls = [call.call for _, call in dialogue.calls()]
    calls[-1] = Call(calls[-1].name, calls[-1].arguments | {"account": "A0"})  # For Failures to show.
    answers.write_text(json.dumps([{"case": f"long#{k}", "pred": format_call(call)} for k, call in enumerate(calls)]))
    return Sample(Stage(db, _NAME), answers)


def _dialogue(world: World | None, length: int, with_world: bool) -> Dialogue:
    """In every fifth round nothing gives the arguments or the reply's figure, so the checks must look everywhere."""
    dialogue = Dialogue(id="long", toolkit=_NAME)
    environment, turns = environment_for(dialogue, world), list[Turn]()
    for at in range(length // 3 + 1):
        call = Call("ListOrders", {"account": f"A{7000 + at}", "topic": "garden tools", "since": "2024-02-03"})
        asked = f"What has account A{7000 + at} ordered in garden tools since 3 February 2024?"
        if stray := at % 5 == 4:
            call = Call(call.name, {"account": f"B{7000 + at}", "topic": "winter boots", "since": f"{1800 + at}-02-03"})
        result = environment.execute(call).result
        order = result.output[-1]
        reply = f"The last is {order['order']}, placed {order['placed']}, for {order['total'] + stray * 50_000:,.2f}."
        turns += [
            Turn(id=f"u{at}", role="user", text=asked),
            Turn(id=f"c{at}", role="api", calls=(RecordedCall.of(call, result),)),
            Turn(id=f"a{at}", role="assistant", text=reply),
        ]
    dialogue = dialogue.replace(turns=tuple(turns[:length]))
    return dialogue if with_world else dialogue.replace(toolkit=None, schemas=(environment.tool("ListOrders"),))


def _pages(stage: Stage, kind: str) -> Iterator[Figure]:
    person, key = stage.sign_in("Visitor"), dialogue_key(stage.db, _NAME, "long")
    pages = {
        "Data": address("data", dialogue=key),
        "Verify": address("verify", dialogue=key),
        "Failures": stage.failures(),
    }
    if dataset_world(stage.db, _NAME):  # Gold is written only where its calls can run.
        pages["Write"] = stage.writing(person)
    with chromium() as browser:
        page = new_page(browser, person.cookies)
        for name, where in pages.items():
            with servers.app(stage.db.path) as server:
                page.goto(server.url)
                settle(page)
                turns, whole, before = [], [], server.processor_seconds()
                for _ in range(2):
                    page.goto(f"{server.url}/{where}", wait_until="domcontentloaded")
                    turns.append(shown(page, ".ab-turn"))
                    whole.append(settle(page, ".ab-turn"))
                spent = server.processor_seconds() - before
            both = "first {:.2f} s, again {:.2f} s".format
            yield Figure(f"{name}, {kind}: turns to read", max(turns), "s", _MOST_SECONDS, both(*turns))
            detail = f"{both(*whole)}; the server worked {spent:.1f} s for both"
            yield Figure("  the whole page", max(whole), "s", _MOST_SECONDS, detail)


def _apibank(db: Path, *arguments: str) -> float:
    """Returns the processor seconds that the command took."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([sys.executable, "-m", "apibank", *arguments, "--db", db], capture_output=True, text=True)
    if done.returncode and not done.stdout:  # `verify` exits with 1 when it has findings.
        sys.exit(done.stderr)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
