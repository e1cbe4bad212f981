"""Starting a run, and asking for whatever it still lacks."""

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

from apibank.agent.adapting import Adapter
from apibank.agent.answers import Completion
from apibank.agent.conversation import Conversation
from apibank.agent.endpoint import Endpoint, Pace, connect
from apibank.agent.pool import work_through
from apibank.agent.prompts import Prompt, Wording
from apibank.core.errors import InputError
from apibank.core.progress import Progress, silent
from apibank.core.records import Level
from apibank.judge.cases import is_stale
from apibank.store.agent_tasks import drive
from apibank.store.completions import Log
from apibank.store.database import Database
from apibank.store.datasets import dataset_world
from apibank.store.dialogues import iterate_dialogues, load_revision
from apibank.store.people import Role, require
from apibank.store.prompts import Prompter, choose_wording, dataset_changes
from apibank.store.releases.catalogue import find_release
from apibank.store.releases.runs import carry_run, differences, related_run
from apibank.store.run_settings import RunSettings, draw_sample, sampled_turns, settings_of
from apibank.store.runs import (
    Prediction,
    PredictionKind,
    Run,
    adaptations_of,
    create_run,
    delete_run,
    find_run,
    forget_faults,
    has_predictions,
    note_adaptations,
    note_fault,
    problem_counts,
    replace_prediction,
    sample_of,
    shown_revisions,
)

if TYPE_CHECKING:
    from apibank.agent.client import Client


@dataclass(frozen=True)
class WantedAnswer:
    """One answer that a run should have."""

    dialogue: int
    revision: int
    turn_index: int
    turn_id: str
    kind: PredictionKind
    repeat: int
    answered: bool


def prepare_run(db: Database, dataset: str, name: str | None, settings: RunSettings, *, user: str) -> Run:
    """A new run, or the one of that name if it has the same settings. A release takes that from its dataset."""
    require(db, user, Role.LEAD)
    name = settings.run_name(name)
    if (release := find_release(db, dataset)) and (related := related_run(db, release, name)):
        asked_as = settings_of(related)
        if asked_as and not asked_as.differences(settings) and not differences(db, related, dataset):
            carry_run(db, related, release, user=user)
    run = find_run(db, dataset, name)
    if run:
        before = settings_of(run)
        changes = (
            [*before.differences(settings), *dataset_changes(db, run)] if before else ["it was imported from a file"]
        )
        if not changes:
            return run
        if before is None or _has_answers(db, run):
            raise InputError(
                f"{dataset} already has a run {name!r} with other settings: {'; '.join(changes)}. "
                "Give this one another name."
            )
    sample = draw_sample(db, dataset, settings)
    asked = _asked_by_level(db, dataset, settings, set(sample) if sample else None)
    wording = choose_wording(db, dataset, settings)
    stored = settings.model_dump(mode="json") | {
        "levels": [] if settings.agent else list(asked),  # Whose calls are missing until they are answered.
        "planned": asked.total() * settings.repeats,
        "wording": wording.model_dump(mode="json"),
        "offers_all_tools": wording.briefing.offers_all_tools,
        "sampled": sample,  # Kept, so that new dialogues do not change it.
    }
    with db.write():
        if run and not _has_answers(db, run):  # A first try with a wrong URL or model need not use up the name.
            delete_run(db, run, user=user)
        prompts = wording.identity(settings.shots)
        return create_run(db, dataset, name, model=settings.model, prompts=prompts, settings=stored, user=user)


def run_requests(db: Database, run: Run, settings: RunSettings) -> list[WantedAnswer]:
    """Dialogue by dialogue, as prompt caches like it, and one whole repeat before the next. Stale is not answered."""
    requests, sample, shown = [], sample_of(run), shown_revisions(db, run)
    for stored in iterate_dialogues(db, run.dataset, settings.statuses):
        for index, kind in sampled_turns(stored.dialogue, settings, sample):
            turn_id = stored.dialogue.turns[index].id
            for repeat in range(settings.repeats):
                revision = shown.get((stored.key, turn_id, kind, repeat))
                answered = revision == stored.revision or (
                    revision is not None
                    and not is_stale(load_revision(db, revision), stored.dialogue, turn_id, all_tools=run.saw_all_tools)
                )
                requests.append(WantedAnswer(stored.key, stored.revision, index, turn_id, kind, repeat, answered))
    return sorted(requests, key=lambda request: request.repeat)


def ask_model(
    db: Database, run: Run, *, key: str = "", pace: Pace, limit: int | None = None, progress: Progress = silent
) -> None:
    """Asks for what is missing among the run's first `limit` answers, and saves each as it arrives."""
    settings = settings_of(run)
    if settings is None:
        raise InputError(f"The run {run.name!r} was imported from a file, so there is no server to ask.")
    if (world := dataset_world(db, run.dataset)) and world.problem:  # The prompts would list no APIs.
        raise InputError(world.problem)
    requests = run_requests(db, run, settings)
    forget_faults(db, run, [(each.dialogue, each.turn_id, each.repeat) for each in requests if not each.answered])
    requests = requests[:limit]
    missing = [request for request in requests if not request.answered]
    if not missing:
        return
    if _told_to_call(run, settings) and any(_is_reply_case(db, request) for request in missing):
        raise InputError(
            f"Some cases of {run.dataset} are now replies, and the prompt of {run.name!r} tells the model to call. "
            "Start a new run, under another name."
        )
    endpoint = Endpoint.resumed(settings.base_url, settings.model, key, settings.extra_body)
    with connect(endpoint, pace, Adapter(adaptations_of(db, run))) as client:
        asker, stage, done = _Asker(db, run, settings, client), f"Running {run.name}", len(requests) - len(missing)
        work_through(client, missing, asker.answer, progress, stage, done_before=done, on_fault=asker.note_fault)
    if not has_predictions(db, run):
        raise InputError(f"No request was answered. {next(iter(problem_counts(db, run)))}")


def first_request(db: Database, run: Run, settings: RunSettings) -> WantedAnswer | None:
    sample = sample_of(run)
    for stored in iterate_dialogues(db, run.dataset, settings.statuses):
        for index, kind in sampled_turns(stored.dialogue, settings, sample):
            return WantedAnswer(stored.key, stored.revision, index, stored.dialogue.turns[index].id, kind, 0, False)
    return None


def first_prompt(db: Database, run: Run, settings: RunSettings, request: WantedAnswer) -> Prompt:
    """What is sent for this request; for an agent, at its first step."""
    prompter = Prompter(db, run.dataset, settings, _wording(run))
    dialogue, world = load_revision(db, request.revision), dataset_world(db, run.dataset)
    return prompter.prompt(prompter.conversation(dialogue, world, request.turn_index), request.kind)


class _Asker:
    def __init__(self, db: Database, run: Run, settings: RunSettings, client: "Client") -> None:
        self._db, self._run, self._settings, self._client = db, run, settings, client
        self._noted = client.adapter.notes
        self._world = dataset_world(db, run.dataset)
        self._prompter = Prompter(db, run.dataset, settings, _wording(run))

    def answer(self, request: WantedAnswer) -> None:
        db, settings = self._db, self._settings

        def ask(conversation: Conversation) -> Completion:
            prompt = self._prompter.prompt(conversation, request.kind)
            completion = self._client.complete(
                prompt.messages, tools=prompt.tools, temperature=settings.temperature, max_tokens=settings.max_tokens
            )
            if (notes := self._client.adapter.notes) != self._noted:
                note_adaptations(db, self._run, notes)
                self._noted = notes
            return completion

        start = self._prompter.conversation(load_revision(db, request.revision), self._world, request.turn_index)
        completion = (
            drive(db, self._run, request.revision, request.repeat, start, ask) if settings.agent else ask(start)
        )
        prediction = Prediction(
            *(request.dialogue, request.revision, request.turn_id, start.raw_output(completion)),
            kind=request.kind,
            repeat=request.repeat,
            prompt_tokens=completion.usage.prompt_tokens or None,
            completion_tokens=completion.usage.completion_tokens or None,
            cut_short=completion.cut_short,
        )
        replace_prediction(db, self._run, prediction)

    def note_fault(self, request: WantedAnswer, message: str) -> None:
        note_fault(self._db, self._run, request.dialogue, request.turn_id, request.repeat, message)


def _asked_by_level(
    db: Database, dataset: str, settings: RunSettings, sample: set[str] | None
) -> Counter[Level | None]:
    if settings.agent and (dataset_world(db, dataset) is None or settings.replies):
        raise InputError(
            "Agent mode needs a dataset whose calls execute in an environment, and does not score replies."
        )
    dialogues = (stored.dialogue for stored in iterate_dialogues(db, dataset, settings.statuses))
    levels = Counter(dialogue.level for dialogue in dialogues for _ in sampled_turns(dialogue, settings, sample))
    if not levels:
        wanted = "level-3 tasks" if settings.agent else "cases"
        at_level = f" at level {settings.level}" if settings.level else ""
        raise InputError(f"{dataset} has no {wanted}{at_level} among its {' or '.join(settings.statuses)} dialogues.")
    return levels


def _told_to_call(run: Run, settings: RunSettings) -> bool:
    return settings.system is None and not _wording(run).decides


def _wording(run: Run) -> Wording:
    return Wording(**run.settings["wording"])


def _is_reply_case(db: Database, request: WantedAnswer) -> bool:
    return load_revision(db, request.revision).turns[request.turn_index].expect is not None


def _has_answers(db: Database, run: Run) -> bool:
    return has_predictions(db, run) or not Log.of_run(db, run.key).is_empty()
