"""The table of runs, and one run's progress, score, settings and prompts."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from apibank.core.errors import InputError
from apibank.core.phrases import in_utc, plural
from apibank.core.progress import Progress
from apibank.core.records import level_name
from apibank.render.elements import fields_html, tag
from apibank.runs.outputs import outputs_jsonl
from apibank.runs.own_scores import score_of, scores_at_hand, statuses_of
from apibank.runs.runner import first_prompt, first_request
from apibank.runs.score_text import (
    decision_figures,
    denominator_lines,
    errors_text,
    partial_lines,
    pass_k_text,
    provenance,
    rate_text,
)
from apibank.runs.usage import usage_of
from apibank.store.agent_tasks import played_dialogue
from apibank.store.database import Database
from apibank.store.derived.listing import judged_tasks
from apibank.store.derived.scores import Score
from apibank.store.jobs import is_running, start_job
from apibank.store.people import Role
from apibank.store.releases.runs import without_copies
from apibank.store.run_settings import RunSettings, settings_of
from apibank.store.runs import Run, answer_counts, delete_run
from apibank.ui.kit.actions import button, digest, job_status
from apibank.ui.kit.address import Address, DeadLinkError
from apibank.ui.kit.forms import choice
from apibank.ui.kit.server_fields import resume_form
from apibank.ui.kit.terms import CASE, term
from apibank.ui.kit.text import html, literal, muted, notice, transcript
from apibank.ui.kit.undoing import undoable
from apibank.ui.runs.choosing import judged
from apibank.ui.runs.prompts import explain_prompts
from apibank.ui.runs.starting import job_name, start

_ROWS_IN_VIEW = 6
_JUDGE = "The judge is the program that marks the answers. With the same version, the same answers get the same score."
_SCORING = "scoring the listed runs"


def runs_to_list(address: Address, runs: Sequence[Run]) -> list[Run]:
    """Newest first. Every release has a copy of each run, so those are listed only if they are asked for."""
    own, wanted = {run.key for run in without_copies(runs)}, address.get("copies") == "True"
    if len(own) < len(runs):
        hint = "A release keeps a copy of each run of its dataset, and scores it on its own gold."
        st.toggle("Show the copies in releases", wanted, help=hint, **address.bound("copies", wanted))
    return [run for run in reversed(runs) if wanted or run.key in own or str(run.key) == address.get("run")]


def choose_run(db: Database, address: Address, runs: Sequence[Run], user: str) -> Run:
    """Lists the runs, and returns the one in the address: at first, the newest. A run's key is never used again."""
    answers, keys = answer_counts(db), [run.key for run in runs]
    chosen = address.choice("run", keys) if address.get("run") else keys[0]
    if chosen is None:
        raise DeadLinkError(address, "The run in this address is not here. It may have been deleted.", restorable=True)
    address.set(run=chosen)
    address.publish()
    idle = [run for run in runs if not is_running(db, job_name(run))]
    scores = scores_at_hand(db, idle)
    table = f"runs {digest(keys)}"  # A selection is a position, so it must not outlive its rows.
    st.session_state[table] = {"selection": {"rows": [keys.index(chosen)]}}
    st.dataframe(
        [_row(db, run, answers.get(run.key, 0), scores.get(run.key)) for run in runs],
        column_config={
            "Accuracy": st.column_config.NumberColumn(format="%.1f%%"),
            "Cases scored": {"help": CASE},
        },
        hide_index=True,
        height="content" if len(runs) <= _ROWS_IN_VIEW else 35 * _ROWS_IN_VIEW + 55,
        on_select=lambda: address.go(run=keys[st.session_state[table]["selection"]["rows"][0]]),
        selection_mode="single-row-required",
        key=table,
        placeholder="",
    )
    explain_prompts(runs)
    _offer_scoring(db, [run for run in idle if run.key not in scores and run.key != chosen], user)
    return runs[keys.index(chosen)]


def _offer_scoring(db: Database, waiting: Sequence[Run], user: str) -> None:
    """Only on request, since the end of a job draws the page again, and that would close a dialog."""

    def work(progress: Progress) -> None:
        for run in waiting:
            score_of(db, run, progress=progress)

    job_status(db, _SCORING)
    if waiting and not is_running(db, _SCORING):
        begin = partial(start_job, db, _SCORING, work, needs=Role.VIEWER, user=user)
        button(
            f"Work out the accuracy of {plural(len(waiting), 'more run')}",
            begin,
            key=_SCORING,
            type="tertiary",
            icon=":material/calculate:",
        )


def follow_others(db: Database, runs: Sequence[Run], chosen: Run) -> None:
    """The progress of runs that are going on besides the selected one."""
    for run in runs:
        if run.key != chosen.key and is_running(db, job_name(run)):
            job_status(db, job_name(run))


def _row(db: Database, run: Run, answers: int, score: Score | None) -> dict[str, object]:
    planned = run.settings.get("planned", 0)
    count = f"{answers:,} of {planned:,}" if answers < planned else f"{answers:,}"
    return {
        "Run": run.name,
        "Dataset": run.dataset,
        "Accuracy": score.rate.correct / score.rate.scored * 100 if score and score.rate.scored else None,
        "Cases scored": f"{score.rate.scored:,} of {score.cases:,}" if score else None,
        "Answers": "Running" if is_running(db, job_name(run)) else count,
        "Prompts": run.prompts or "Unknown (imported)",
    }


def show_run(db: Database, address: Address, run: Run, user: str) -> None:
    settings = settings_of(run)
    _heading(db, address, run, user)
    job_status(db, job_name(run))
    ready = not is_running(db, job_name(run)) and judged(db, [run], user, statuses=statuses_of(run))
    score = score_of(db, run) if ready else None
    if settings is None:
        _summary(db, run, settings, score)
        return
    if score:
        left, wanted = score.answers_left(repeats=settings.repeats, replies=settings.replies)
        if left:
            what = f"{left:,} of {plural(wanted, 'answer')} still to get."
            resume_form(job_name(run), what, settings.base_url, partial(start, db, run, user))

    names = ["Summary", *["Tasks"] * run.agent, "Prompt"]
    tabs = dict(zip(names, st.tabs(names, key=f"views of {run.key}", on_change="rerun"), strict=True))
    view = next((name for name, tab in tabs.items() if tab.open), "Summary")
    with tabs[view]:
        if view == "Summary":
            _summary(db, run, settings, score)
        elif view == "Tasks":
            _tasks(db, run, settings)
        else:
            _prompt(db, run, settings)


def _heading(db: Database, address: Address, run: Run, user: str) -> None:
    def delete() -> None:
        if is_running(db, job_name(run)):
            raise InputError(f"{run.name} has been started again. Stop it first.")
        delete_run(db, run, user=user)
        address.go(run=None)

    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(literal(run.name), anchor=False)
        query = {"dataset": run.dataset, "run": run.name}
        st.page_link("pages/failures.py", label="See its failures", icon=":material/compare:", query_params=query)
        outputs = partial(outputs_jsonl, db, run)
        st.download_button("Outputs", outputs, f"{run.name}.jsonl", icon=":material/download:", on_click="ignore")
        with st.popover("Delete", disabled=is_running(db, job_name(run)), key=f"delete {run.key}"):
            muted("Its answers, and the causes tagged on them, go too. The Restore page can bring it back.")
            button("Delete the run", undoable(db, user, delete, f"Deleted {run.name}."), about=run.key, type="primary")


def _summary(db: Database, run: Run, settings: RunSettings | None, score: Score | None) -> None:
    account = usage_of(db, run)
    result, how = st.columns([1.25, 1], gap="large")
    with result:
        if score is None:
            when = "ends or is stopped" if is_running(db, job_name(run)) else "has been judged"
            muted(f"The score appears when the run {when}.")
        elif account.answers:
            for line in partial_lines(score):
                notice(line, "warning")
            html(fields_html(_rates(score)))
            muted(term(provenance(score), _JUDGE))
            counted = denominator_lines(score)
            if details := [tag("div", line, css="ab-text") for line in counted[1:]]:
                muted(tag("details", tag("summary", counted[0]), *details), account.tokens_text())
            else:
                muted(" ".join([*counted, account.tokens_text()]))
        else:
            muted("There are no answers yet.")
        for warning in account.warnings():
            notice(warning, "warning")
    with how:
        files = ", ".join(run.settings.get("files", ())) or "a file"
        described = (
            settings.described(account.adaptations)
            if settings
            else {"Model": run.model or "Unknown", "Imported from": files}
        )
        added = f"{in_utc(run.created_at)}, by {run.created_by}"
        html(fields_html(described | {"Added": added}))


def _rates(score: Score) -> dict[str, str]:
    rates = {"Tasks done" if score.run.agent else "Accuracy": rate_text(score.rate)}
    if len(score.levels) > 1:
        rates |= {level_name(level): rate_text(score.at_level(level)) for level in score.levels}
    rates |= decision_figures(score)
    if score.sequences:
        rates |= {metric.label: f"{f1.value:.3f}" for metric, f1 in score.sequences.metrics.items()}
    summary = score.to_json()
    if summary["replies"]:
        rates["Replies"] = f"ROUGE-L {summary['rouge_l']:.3f} over {summary['replies']:,}"
    if repeats := summary["repeats"]:
        rates["Spread of repeats"] = f"Standard deviation {repeats['deviation'] * 100:.1f} points"
    if chances := pass_k_text(score):
        rates["All of k tries pass"] = chances
    if errors := errors_text(score):
        rates["Errors, in all repeats" if repeats else "Errors"] = errors
    return rates


def _tasks(db: Database, run: Run, settings: RunSettings) -> None:
    verdicts = judged_tasks(db, run, settings.statuses)
    if not verdicts:
        muted("No task has been played to its end yet.")
        return

    def label(task: tuple[str, int]) -> str:
        repeat = f", repeat {task[1] + 1}" if settings.repeats > 1 else ""
        return f"{'Done' if verdicts[task].correct else 'Failed'}: {task[0]}{repeat}"

    task = choice("Task", verdicts, shown=label, key=f"task of {run.key}")
    if (verdict := verdicts.get(task)) is None:
        muted("This task is no longer scored.")
        return
    notice(
        verdict.reason, "good" if verdict.correct else "bad", f"{verdict.error.label}." if verdict.error else "Done."
    )
    with st.spinner("Replaying"):
        played = played_dialogue(db, run, *task)
    if played:
        transcript(played)


def _prompt(db: Database, run: Run, settings: RunSettings) -> None:
    if (request := first_request(db, run, settings)) is None:
        muted("The dataset no longer has a case for this run.")
        return
    prompt = first_prompt(db, run, settings, request)
    muted("What the model is sent for the first case.")
    rows = [(message["role"].capitalize(), message["content"]) for message in prompt.messages]
    if prompt.tools:
        rows.append(("Tools", ", ".join(tool["function"]["name"] for tool in prompt.tools)))
    said = (tag("div", role, css="ab-speaker") + tag("div", words, css="ab-said ab-raw") for role, words in rows)
    html(tag("div", *(tag("div", each, css="ab-turn") for each in said), css="ab-transcript"))
