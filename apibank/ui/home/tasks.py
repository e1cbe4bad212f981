"""What waits for a person, most pressing first, and the latest results. Nothing here writes, leases or judges."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from apibank.annotate.approvals import is_solo, last_review
from apibank.annotate.batches import Batch, brief_of, briefs_left, claim_brief, list_batches
from apibank.annotate.workflow import next_own, start_in_world
from apibank.audit.audits import Audit, audit_names, get_audit
from apibank.audit.decisions import is_finished, progress_of
from apibank.audit.events import has_read, is_reopened
from apibank.audit.rating import workload
from apibank.audit.votes import has_voted
from apibank.core.names import one_line
from apibank.core.phrases import clipped, percent, plural
from apibank.core.records import Status
from apibank.runs.comparison import awaiting_review
from apibank.store.causes import count_unsettled
from apibank.store.database import Database
from apibank.store.datasets import list_datasets
from apibank.store.derived.scores import stored_score
from apibank.store.derived.selection import UNTAGGED, Show
from apibank.store.dialogues import StoredDialogue
from apibank.store.drafts import ListedDialogue, approved_in, counts_written_by, written_by
from apibank.store.jobs import is_running
from apibank.store.people import WORKBENCH, Role, may, workers
from apibank.store.queue import EVERYTHING, candidates_waiting, corrections_waiting, free_to_verify
from apibank.store.releases.runs import without_copies
from apibank.store.run_settings import settings_of
from apibank.store.runs import PredictionKind, Run, answer_count, list_runs, runs_with
from apibank.store.work_reports import has_worked
from apibank.store.worlds import service_names
from apibank.ui.audit.choosing import View, audit_address
from apibank.ui.kit import terms

_RUNS_SHOWN = 3
_RUNS_WATCHED = 10
"""An older run that was left unfinished was left for good."""
_DRAFTS_READ = 10
_MOST_COUNTED = 1_000
_LONGEST_QUOTE = 140


@dataclass(frozen=True)
class Task:
    """A line of the home page. Only `action` is our own text throughout."""

    title: str
    detail: str
    action: str
    page: str
    where: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    """The parameters of the page's address."""
    begin: Callable[[], StoredDialogue] | None = None
    """Makes the dialogue to open, once the person asks for it. Then `where` only tells such tasks apart."""


NOTHING_WAITS = Task("Nothing is waiting for you", "More gold makes every score surer.", "Write a dialogue", "write")


def tasks_for(db: Database, user: str) -> list[Task]:
    """One's own dialogues, then what only a lead can move on, then the queues that the team shares."""
    if not may(db, user, Role.ANNOTATOR):
        return []
    audits = [each for each in _audits(db) if not has_read(db, each, user) or is_reopened(db, each)]
    batches = [each for each in list_batches(db) if not each.closed]
    leads = may(db, user, Role.LEAD)
    begun, blank = _draft(db, user)
    found = [*_sent_back(db, user), *begun]
    if leads:
        found += [*_audits_to_lead(db, audits, user), *_interrupted_runs(db), *_finished_batches(db, batches)]
    found += [*_to_verify(db, user), *_to_rate(db, audits, user), *_briefs(db, batches, user), *_candidates(db, user)]
    runs = _newest_runs(db)
    if leads:
        found += [*_failures_to_settle(db, runs), *_gold_to_score(db), *_unused_tools(db, user)]
    return [*found, *_doubtful_cases(db, runs), *blank]


def latest_results(db: Database) -> list[Task]:
    """The newest scores and the newest finished audit. The runs that a new database comes with are nobody's result."""
    results = []
    if runs := _newest_runs(db):
        dataset, scores = runs[0].dataset, " · ".join(f"{run.name}: {_accuracy(db, run)}" for run in runs)
        results.append(Task(f"Scores on {dataset}", scores, "See the scores", "overview", _showing(runs)))
    if audit := next((each for each in _audits(db) if is_finished(db, each)), None):
        results.append(_report(audit))
    return results


def team_steps(db: Database, user: str) -> list[Task]:
    """What a lead can do next to share the work. Nothing waits for it, so it is not among the tasks."""
    if not may(db, user, Role.LEAD):
        return []
    if len(workers(db)) == 1:
        detail = "Gold is surer when a second person verifies it."
        return [Task("You are working alone", detail, "Invite people", "team")]
    plan = Task("Your team has no batch yet", terms.BATCH, "Plan a batch", "batches", {"view": "New batch"})
    return [] if list_batches(db) else [plan]


def is_newcomer(db: Database, user: str) -> bool:
    return not (has_worked(db, user) or has_voted(db, user))


def own_tally(db: Database, user: str) -> str:
    """What has become of the dialogues that the user handed in. Empty if there are none."""
    counts = counts_written_by(db, user)
    stages = {"approved": counts[Status.APPROVED], "waiting for a verifier": counts[Status.SUBMITTED]}
    words = ", ".join(f"{count:,} {stage}" for stage, count in stages.items() if count)
    return words and f"Your dialogues: {words}."


def _sent_back(db: Database, user: str) -> Iterator[Task]:
    for each in written_by(db, user, Status.CHANGES_REQUESTED, limit=1):
        said, others = _opening(each), counts_written_by(db, user)[Status.CHANGES_REQUESTED] - 1
        if (review := last_review(db, each.key)) and (why := review.note or review.reason):
            said = f"{review.person}: {_quoted(why)}"
        more = f" You have {others:,} more to fix." * bool(others)
        yield Task(f"{each.id} was sent back to you", said + more, "Fix it", "write", {"dialogue": str(each.key)})


def _draft(db: Database, user: str) -> tuple[list[Task], list[Task]]:
    """One draft: as a pressing task if it holds work or a batch waits for it, and else as one that can wait."""
    drafts = written_by(db, user, Status.DRAFT, limit=_DRAFTS_READ)
    if not drafts:
        return [], []
    begun = next((each for each in drafts if each.opening or each.calls or brief_of(db, each.key)), None)
    draft, others = begun or drafts[0], counts_written_by(db, user)[Status.DRAFT] - 1
    title = f"Your draft {draft.id} is not finished"
    if brief := brief_of(db, draft.key):
        title = f"Your task from {brief.batch}: a dialogue that calls {brief.api}"
    detail = _opening(draft) + f" You have {plural(others, 'other draft')}." * bool(others)
    task = Task(title, detail, "Continue writing", "write", {"dialogue": str(draft.key)})
    return ([task], []) if begun else ([], [task])


def _opening(dialogue: ListedDialogue) -> str:
    return _quoted(dialogue.opening) if dialogue.opening else "It has no request yet."


def _to_verify(db: Database, user: str) -> Iterator[Task]:
    if waiting := free_to_verify(db, user):
        detail = "Read what someone else wrote, and approve it or send it back."
        if corrections := corrections_waiting(db):
            detail += f" Not scored until a correction is verified: {plural(corrections, 'dialogue')}."
        # The queue, and not a link to its first dialogue: only the queue keeps two verifiers apart.
        yield Task(f"{plural(waiting, 'dialogue')} to verify", detail, "Verify", "verify", {"queue": EVERYTHING})
    alone = len(workers(db)) == 1
    for dataset in [None] if alone else [each.name for each in list_datasets(db) if is_solo(db, each.name)]:
        if own := next_own(db, user, dataset):
            detail = "Working alone, you may approve it yourself. That is recorded."
            title, where = f"Your dialogue {own.dialogue.id} is not verified yet", {"dialogue": str(own.key)}
            yield Task(title, detail, "Verify it yourself", "verify", where)


def _candidates(db: Database, user: str) -> Iterator[Task]:
    for dataset, count in candidates_waiting(db, user).items():
        title = f"{plural(count, 'candidate')} in {dataset}"
        detail = "These dialogues come from a log. Approve the right ones, and fix or reject the others."
        yield Task(title, detail, "Review the candidates", "verify", {"queue": dataset})


def _briefs(db: Database, batches: Sequence[Batch], user: str) -> Iterator[Task]:
    for batch in batches:
        if batch.is_open_to(user) and (left := briefs_left(db, batch)):
            title = f"{batch.name} needs {plural(left, 'more dialogue')}"
            detail = f"Each task says what to write. Your dialogue goes into {batch.dataset}."
            claim = partial(claim_brief, db, batch.name, user=user)
            yield Task(title, detail, "Take a task", "write", {"batch": batch.name}, claim)


def _finished_batches(db: Database, batches: Sequence[Batch]) -> Iterator[Task]:
    for batch in batches:
        if (approved := batch.scope.counts(db)[Status.APPROVED]) >= batch.plan.target:
            detail = f"{approved:,} of {batch.plan.target:,} approved. Close it, or raise its target."
            where = {"scope": f"Batch: {batch.name}", "view": "Rules and plan"}
            yield Task(f"The batch {batch.name} has reached its target", detail, "Open its plan", "batches", where)


def _audits(db: Database) -> list[Audit]:
    return [get_audit(db, name) for name in audit_names(db)]


def _to_rate(db: Database, audits: Sequence[Audit], user: str) -> Iterator[Task]:
    for audit in audits:
        load = workload(db, audit, user)
        if free := load.to_do - load.held:
            title = f"{plural(free, 'item')} to rate in {audit.name}"
            detail = f"Say whether each of these dialogues from {audit.design.dataset} is usable."
            yield Task(title, detail, "Rate", "audit", audit_address(audit.name, View.RATE))


def _audits_to_lead(db: Database, audits: Sequence[Audit], user: str) -> Iterator[Task]:
    for audit in audits:
        progress = progress_of(db, audit)
        if audit.piloting:
            if progress.ratings >= progress.items or not workload(db, audit, user).to_do:
                detail = f"It has {plural(progress.ratings, 'rating')}. Nobody can rate the sample until you end it."
                where = audit_address(audit.name, View.DESIGN)
                yield Task(f"{audit.name} is still in its pilot", detail, "End the pilot", "audit", where)
        elif stuck := progress.tied + progress.skipped:
            title, where = (
                f"{plural(stuck, 'item')} to decide in {audit.name}",
                audit_address(audit.name, View.ADJUDICATE),
            )
            yield Task(title, f"Raters disagreed or skipped. {progress.summary()}", "Decide", "audit", where)
        elif progress.complete and not has_read(db, audit, user):
            yield _report(audit)


def _report(audit: Audit) -> Task:
    """Without the rate, since the audit records who has seen that."""
    title, detail = f"{audit.name} is finished", f"This audit says how much of {audit.design.dataset} is usable."
    return Task(title, detail, "Read the report", "audit_report", audit_address(audit.name))


def _interrupted_runs(db: Database) -> Iterator[Task]:
    in_use = {each.name for each in list_datasets(db, with_releases=True)}
    for run in reversed([each for each in without_copies(list_runs(db)) if each.dataset in in_use][-_RUNS_WATCHED:]):
        settings, planned = settings_of(run), run.settings.get("planned", 0)
        if not settings or (answers := answer_count(db, run)) >= planned:
            continue
        # The dataset may have lost the cases that were planned.
        score = stored_score(db, run, level=settings.level, statuses=settings.statuses)
        if score and not score.answers_left(repeats=settings.repeats, replies=settings.replies)[0]:
            continue
        if not _is_running(db, run):
            detail = f"It has {answers:,} of {plural(planned, 'answer')} on {run.dataset}."
            yield Task(f"The run {run.name} is not finished", detail, "Resume it", "runs", {"run": str(run.key)})


def _gold_to_score(db: Database) -> Iterator[Task]:
    scored = {run.dataset for run in list_runs(db)}
    for dataset in [name for name in approved_in(db) if name not in scored][:1]:
        detail = "It has approved dialogues now. Ask a model the same things, and see how many it gets right."
        yield Task(f"No model has been scored on {dataset}", detail, "Run a model", "runs", {"new": dataset})


def _unused_tools(db: Database, user: str) -> Iterator[Task]:
    """Tools that were added from the command line lead to no first dialogue by themselves."""
    used = {each.world for each in list_datasets(db, with_archived=True)}
    for world in [name for name in service_names(db)[:1] if name not in used]:
        detail = "Write a first dialogue that calls them, or import your assistant's logs on the Data page."
        begin = partial(start_in_world, db, world, user=user)
        yield Task(f"The tools of {world} are ready", detail, "Write a dialogue", "write", {"world": world}, begin)


def _is_running(db: Database, run: Run) -> bool:
    # This loads the code that asks models, which few visits to Home need.
    from apibank.ui.runs.starting import job_name

    return is_running(db, job_name(run))


def _failures_to_settle(db: Database, runs: Sequence[Run]) -> Iterator[Task]:
    for run in runs[-1:]:
        if stored_score(db, run) and (count := count_unsettled(db, run, _MOST_COUNTED + 1)):
            failures = f"Over {_MOST_COUNTED:,} failures" if count > _MOST_COUNTED else plural(count, "failure")
            detail = "Say whose fault each is: the model's, the gold's or the judge's."
            where = {"dataset": run.dataset, "run": run.name, "view": "Groups", "cause": UNTAGGED}
            yield Task(f"{failures} of {run.name} to settle", detail, "Settle them", "failures", where)


def _doubtful_cases(db: Database, runs: Sequence[Run]) -> Iterator[Task]:
    if count := awaiting_review([score for run in runs if (score := stored_score(db, run))]):
        title = f"{plural(count, 'case')} of {runs[0].dataset} may be unanswerable"
        detail = "The gold uses a value that the model was never shown."
        yield Task(title, detail, "Review them", "failures", _showing(runs) | {"show": Show.FLAGGED})


def _showing(runs: Sequence[Run]) -> dict[str, str | Sequence[str]]:
    return {"dataset": runs[0].dataset, "run": [run.name for run in runs]}


def _newest_runs(db: Database) -> list[Run]:
    """Of one dataset, oldest first."""
    runs = without_copies(runs_with(db, [PredictionKind.CALL, PredictionKind.TASK]))
    own = [run for run in runs if run.created_by != WORKBENCH]
    return [run for run in own if run.dataset == own[-1].dataset][-_RUNS_SHOWN:]


def _accuracy(db: Database, run: Run) -> str:
    if not (score := stored_score(db, run)):
        return "not scored yet"
    counted = plural(score.rate.scored, "task" if run.agent else "case")
    return f"{percent(score.rate.accuracy)} of {counted}" + " (partial)" * bool(score.unanswered)


def _quoted(words: str) -> str:
    return f"“{clipped(one_line(words), _LONGEST_QUOTE)}”"
