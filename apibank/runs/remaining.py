"""What a run still lacks, for a page that cannot walk a large dataset each time that it is drawn."""

from apibank.core.progress import Progress, silent
from apibank.runs.runner import WantedAnswer, run_requests
from apibank.runs.sampling import sample_of, sampled_turns
from apibank.runs.settings import RunSettings
from apibank.runs.usage import score_of
from apibank.store.database import Database
from apibank.store.derived.facts import Measure
from apibank.store.dialogues import iterate_dialogues
from apibank.store.runs import Run


def answers_left(db: Database, run: Run, settings: RunSettings, progress: Progress = silent) -> tuple[int, int]:
    """How many of `run_requests` are unanswered, and how many there are."""
    if settings.agent:
        requests = run_requests(db, run, settings)
        return sum(not request.answered for request in requests), len(requests)
    score = score_of(db, run, progress=progress)
    wanted = (score.cases + score.count(Measure.GOLD_REPLY) * settings.replies) * settings.repeats
    return max(0, wanted - score.count(Measure.ANSWER)), wanted


def first_request(db: Database, run: Run, settings: RunSettings) -> WantedAnswer | None:
    sample = sample_of(run)
    for stored in iterate_dialogues(db, run.dataset, settings.statuses):
        for index, kind in sampled_turns(stored.dialogue, settings, sample):
            return WantedAnswer(stored.key, stored.revision, index, stored.dialogue.turns[index].id, kind, 0, False)
    return None
