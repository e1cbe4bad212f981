"""A run's accuracy on another dataset that has the same cases. Nothing is stored, so the run stays where it is."""

from collections import Counter, defaultdict

from apibank.core.records import GOLD_STATUSES
from apibank.judge.verdicts import Protocol
from apibank.store.case_reviews import WHOLE_TASK, confirmed_unanswerable
from apibank.store.database import Database, marks
from apibank.store.datasets import dataset_world
from apibank.store.derived.facts import Fact, Outcome, facts_of
from apibank.store.derived.scores import Rate, Score
from apibank.store.derived.stamps import dataset_stamp
from apibank.store.derived.verdicts import Gold
from apibank.store.runs import Run, run_outputs


def rate_on(db: Database, run: Run, dataset: str) -> Rate:
    """By execution. An answer counts where that dataset shows a model the turns that this one was shown."""
    world, stamp = dataset_world(db, dataset), dataset_stamp(db, dataset)
    unanswerable, answers = confirmed_unanswerable(db, dataset), defaultdict(list)
    for each in run_outputs(db, run):
        answers[each["dialogue"]].append(each)
    sql = f"""SELECT own.key, d.key FROM dialogues own JOIN dialogues d ON d.dataset = ? AND d.id = own.id
        WHERE own.dataset = ? AND d.status IN ({marks(GOLD_STATUSES)})"""
    facts: Counter[Fact] = Counter()
    for own, key in db.rows(sql, dataset, run.dataset, *GOLD_STATUSES):
        if own not in answers:
            continue
        gold = Gold(db, key, world)
        verdicts = gold.verdict_rows(answers[own], run, Protocol.EXECUTION)
        outcomes = [
            Outcome(
                case,
                cannot_run=case.cannot_run is not None,
                unanswerable=unanswerable.get((key, case.turn_id)) == case.digest,
                awaits_review=False,
                answers=[each for each in verdicts if each.turn_id == case.turn_id],
            )
            for case in gold.case_rows(stamp)
            if (case.turn_id == WHOLE_TASK) == run.agent
        ]
        facts.update(facts_of(outcomes, verdicts, whole=False))
    return Score(run, Protocol.EXECUTION, {None: facts}, {}).rate


def gold_version(db: Database, dataset: str) -> str:
    """Changes whenever the same answers could get another `rate_on` this dataset."""
    dialogues = db.rows("SELECT revision, status FROM dialogues WHERE dataset = ? ORDER BY key", dataset)
    return repr([dataset_stamp(db, dataset), *map(tuple, dialogues), confirmed_unanswerable(db, dataset)])
