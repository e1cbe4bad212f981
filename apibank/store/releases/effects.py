"""What the differences between two releases do to each run. No model is asked."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from apibank.core.progress import Progress, silent
from apibank.core.records import GOLD_STATUSES
from apibank.store.database import Database, marks
from apibank.store.datasets import dataset_world, get_dataset
from apibank.store.derived.results import CaseResult, case_results, rate_of, results_elsewhere
from apibank.store.derived.scores import Rate
from apibank.store.derived.stamps import dataset_stamp
from apibank.store.dialogues import dialogue_key
from apibank.store.releases.catalogue import source_of
from apibank.store.releases.changes import Changes
from apibank.store.releases.content import Manifest, manifest_of
from apibank.store.releases.runs import differences, identity
from apibank.store.runs import Run, answers_and_tokens, list_runs, outputs_by_dialogue

Results = dict[str, CaseResult]


@dataclass(frozen=True)
class Effect:
    run: str
    before: Rate
    after: Rate
    now_right: list[str]
    now_wrong: list[str]
    no_longer_scored: list[str]
    """Cases that were removed or set aside."""
    to_ask: list[str]
    """Cases that are new, or whose answer is stale."""
    caveats: list[str]
    """How the later one would brief the model otherwise than this run did."""

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"before": self.before.to_json(), "after": self.after.to_json()}


def find_effects(db: Database, before: str, after: str, changes: Changes, progress: Progress = silent) -> list[Effect]:
    """For each run of the two, and of the dataset that they were made from."""
    manifests, effects = {before: changes.before, after: changes.after}, []

    def results(run: Run, dataset: str) -> Results:
        if run.dataset not in manifests:
            manifests[run.dataset] = manifest_of(db, run.dataset)
        return _results_on(db, run, case_results(db, run, progress=progress), dataset, manifests)

    lines = _runs_with_copies(db, before, after)
    for copies in lines:
        earlier, later = (next((run for run in copies if run.dataset == side), copies[0]) for side in (before, after))
        then, now = results(earlier, before), results(later, after)
        if any(each.share is not None for each in (*then.values(), *now.values())):
            is_shared = sum(others[0].name == later.name for others in lines) > 1
            name = later.name + f" (of {copies[0].dataset})" * is_shared
            effects.append(_effect(name, then, now, differences(db, later, after)))
    return effects


def comparison_stamp(db: Database, before: str, after: str) -> str:
    """Changes when a comparison of the two could, so that a page knows that its result is out of date."""
    sql = f"""SELECT count(*), total(revision), max(r.created_at) FROM dialogues d
        LEFT JOIN case_reviews r ON r.dialogue = d.key WHERE dataset = ? AND status IN ({marks(GOLD_STATUSES)})"""
    sides = [
        (dataset_stamp(db, side), get_dataset(db, side).offers_all_tools, *db.rows(sql, side, *GOLD_STATUSES)[0])
        for side in (before, after)
    ]
    runs = (run for copies in _runs_with_copies(db, before, after) for run in copies)
    return str([sides, [(run.key, run.name, answers_and_tokens(db, run)) for run in runs]])


def _runs_with_copies(db: Database, before: str, after: str) -> list[list[Run]]:
    """Each run, and then the copies that releases have taken of it."""
    datasets = {before, after, source_of(db, before), source_of(db, after)}
    lines = defaultdict(list)
    for run in list_runs(db):
        if run.dataset in datasets:
            lines[identity(run)].append(run)
    return list(lines.values())


def _results_on(db: Database, run: Run, home: Results, dataset: str, manifests: dict[str, Manifest]) -> Results:
    """Only the dialogues that differ from those of the run's own dataset are judged again."""
    here, there = manifests[run.dataset], manifests[dataset]
    same_world = here.has_world_of(there)
    alike = {each for each, held in there.dialogues.items() if same_world and here.dialogues.get(each) == held}
    results = {case: result for case, result in home.items() if result.dialogue in alike}
    if others := [each for each in there.dialogues if each not in alike]:
        answers, world = outputs_by_dialogue(db, run), dataset_world(db, dataset)
        for dialogue in others:
            key = dialogue_key(db, dataset, dialogue)
            assert key
            results.update(
                results_elsewhere(db, run, answers[dialogue_key(db, run.dataset, dialogue) or 0], key, world)
            )
    return results


def _effect(run: str, then: Results, now: Results, caveats: list[str]) -> Effect:
    was, has = ({case: each.share for case, each in side.items() if each.share is not None} for side in (then, now))
    wanted = [case for case, each in now.items() if not each.set_aside]
    never_answered = {case for case, each in then.items() if not each.set_aside and case not in was}
    return Effect(
        run,
        rate_of(then.values()),
        rate_of(now.values()),
        now_right=[case for case in has if case in was and has[case] > was[case]],
        now_wrong=[case for case in has if case in was and has[case] < was[case]],
        no_longer_scored=[case for case in was if case not in now or now[case].set_aside],
        to_ask=[case for case in wanted if case not in has and case not in never_answered],
        caveats=caveats,
    )
