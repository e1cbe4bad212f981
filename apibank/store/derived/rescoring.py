"""A run's accuracy on another dataset that has the same cases. Nothing is stored, so the run stays where it is."""

from apibank.core.records import GOLD_STATUSES
from apibank.store.case_reviews import confirmed_unanswerable
from apibank.store.database import Database, marks
from apibank.store.datasets import dataset_world
from apibank.store.derived.results import rate_of, results_elsewhere
from apibank.store.derived.scores import Rate
from apibank.store.derived.stamps import dataset_stamp
from apibank.store.runs import Run, outputs_by_dialogue


def rate_on(db: Database, run: Run, dataset: str) -> Rate:
    """By execution. An answer counts where that dataset shows a model the turns that this one was shown."""
    world, answers = dataset_world(db, dataset), outputs_by_dialogue(db, run)
    sql = f"""SELECT own.key, d.key FROM dialogues own JOIN dialogues d ON d.dataset = ? AND d.id = own.id
        WHERE own.dataset = ? AND d.status IN ({marks(GOLD_STATUSES)})"""
    namesakes = [(own, key) for own, key in db.rows(sql, dataset, run.dataset, *GOLD_STATUSES) if own in answers]
    return rate_of(each for own, key in namesakes for _, each in results_elsewhere(db, run, answers[own], key, world))


def gold_version(db: Database, dataset: str) -> str:
    """Changes whenever the same answers could get another `rate_on` this dataset."""
    dialogues = db.rows("SELECT revision, status FROM dialogues WHERE dataset = ? ORDER BY key", dataset)
    return repr([dataset_stamp(db, dataset), *map(tuple, dialogues), confirmed_unanswerable(db, dataset)])
