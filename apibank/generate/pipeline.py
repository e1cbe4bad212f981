"""Running a generation: each attempt is written, tested and stored."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from apibank.agent.answers import fault_lines
from apibank.agent.conversation import Conversation, transcript
from apibank.agent.endpoint import Endpoint, Pace, connect
from apibank.agent.pool import work_through
from apibank.core.errors import InputError
from apibank.core.progress import Progress, silent
from apibank.core.records import SEARCHER, Dialogue, Result, Severity, Turn
from apibank.env.world import World
from apibank.generate.attempt import Attempt, RejectedError
from apibank.generate.endings import Ending, store_ending
from apibank.generate.generations import Generation
from apibank.generate.grounded import write_in_world
from apibank.generate.outputs import Judgement
from apibank.generate.recipe import Budget, Mode, Stage
from apibank.generate.writing import write_by_agents, write_by_one_prompt
from apibank.judge.checks import run_checks
from apibank.judge.checks.subject import Subject
from apibank.store.database import Database
from apibank.store.datasets import dataset_world
from apibank.store.indexes import earlier_twin
from apibank.store.people import Role, require

# People may waive these warnings one by one. Nobody is there to do so for generated data.
_FATAL_WARNINGS = ("level", "faulty-argument", "ungrounded-argument", "unsupported-number")


@dataclass
class Interruptions:
    """Why attempts are left unfinished, to be taken up when the generation is resumed, and what the server refused."""

    budget_spent: bool = False
    server_faults: Counter[str] = field(default_factory=Counter)
    adaptations: dict[str, str] = field(default_factory=dict)
    """By name, what was changed in its requests to suit the server."""

    def warnings(self) -> list[str]:
        faults = fault_lines(self.server_faults, "unfinished", "not counted as rejected")
        stopped = ["It stopped at its budget. Raise that to go on."] * self.budget_spent
        return [*stopped, *faults, *self.adaptations.values()]


def generate(
    db: Database, generation: Generation, *, key: str = "", pace: Pace, user: str, progress: Progress = silent
) -> Interruptions:
    """Makes the attempts that have not ended yet."""
    require(db, user, Role.LEAD)
    recipe, total = generation.recipe, generation.quota.attempts
    ended = set(db.column("SELECT attempt FROM generator_attempts WHERE generation = ?", generation.key))
    waiting = [number for number in range(1, total + 1) if number not in ended]
    budget = Budget(generation.quota, generation.log(db).usage())
    with connect(Endpoint.resumed(recipe.base_url, recipe.model, key, recipe.extra_body), pace) as client:

        def work(number: int) -> None:
            _make(Attempt(db, generation, number, client, budget), user)

        stage, done = f"Generating {generation.name}", total - len(waiting)
        faults = list(map(str, work_through(client, waiting, work, progress, stage, done_before=done).values()))
    if faults and generation.log(db).is_empty():
        raise InputError(f"No request was answered. {faults[0]}")
    return Interruptions(budget.spent_out, Counter(faults), client.adapter.notes)


def _make(attempt: Attempt, user: str) -> None:
    db, world = attempt.db, dataset_world(attempt.db, attempt.generation.name)
    write = write_by_agents if attempt.recipe.mode is Mode.AGENTS else write_by_one_prompt

    def end(stage: Stage | None, reason: str, dialogue: Dialogue | None = None) -> None:
        which = {"attempt": attempt.number, "level": attempt.level, "domain": attempt.domain}
        store_ending(db, attempt.generation, Ending(**which, rejected_at=stage, reason=reason, dialogue=dialogue), user)

    try:
        dialogue = write_in_world(attempt, world) if world else write(attempt)
        _refuse_duplicate(attempt, dialogue)
        tester = _test(attempt, dialogue, world)
        with db.write():
            _refuse_duplicate(attempt, dialogue)  # Its twin may have been with the tester at the same time.
            stage = None if tester["accepted"] else Stage(tester["stage"])
            end(stage, tester["reason"], _with_origin(attempt, dialogue, tester))
    except RejectedError as rejection:
        end(rejection.stage, str(rejection))


def _refuse_duplicate(attempt: Attempt, dialogue: Dialogue) -> None:
    if twin := earlier_twin(attempt.db, attempt.generation.name, dialogue):
        raise RejectedError(Stage.DUPLICATE, f"It is nearly the same as {twin.b}.")


def _test(attempt: Attempt, dialogue: Dialogue, world: World | None) -> dict[str, Any]:
    """The fifth agent. The checks are free, so only what passes them is put to the model."""
    findings = run_checks(Subject(dialogue, world))
    fatal = [each for each in findings if each.severity is Severity.ERROR or each.check in _FATAL_WARNINGS]
    if fatal or Stage.MODEL not in attempt.recipe.mode.stages:
        reason = " ".join(f"{each.message} [{each.check}]" for each in fatal[:3]) or "The checks find no error."
        return {"accepted": not fatal, "stage": Stage.CHECKS.value, "reason": reason}
    apis = Conversation.whole(dialogue, world).schemas()
    judged = attempt.ask(
        Stage.MODEL, "tester", Judgement, apis=apis, dialogue=transcript(map(_briefly, dialogue.turns))
    )
    return {"accepted": judged.usable, "stage": Stage.MODEL.value, "reason": judged.reason}


def _briefly(turn: Turn) -> Turn:
    """A search gives only the names that it found, since the tester is shown those APIs already."""
    calls = (
        call.replace(result=Result(output=call.result.found_apis())) if call.name == SEARCHER and call.result else call
        for call in turn.calls
    )
    return turn.replace(calls=tuple(calls))


def _with_origin(attempt: Attempt, dialogue: Dialogue, tester: dict[str, Any]) -> Dialogue:
    origin = {"model": attempt.recipe.model, "mode": attempt.recipe.mode.value, "attempt": attempt.number}
    meta = {"domain": attempt.domain, "generator": origin, "tester": tester}
    return dialogue.replace(id=f"{attempt.generation.name}-attempt-{attempt.number}", model_written=True, meta=meta)
