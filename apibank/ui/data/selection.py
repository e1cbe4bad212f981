"""What can be done with the ticked rows of the table: tag, send to Verify, reject, reopen and copy."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from apibank.annotate import curating
from apibank.annotate.curating import Outcome
from apibank.annotate.workflow import REJECTION_REASONS
from apibank.core.phrases import plural
from apibank.core.progress import Progress
from apibank.core.records import Status
from apibank.core.stand_ins import Replaced
from apibank.store.database import Database
from apibank.store.datasets import Dataset, list_datasets, set_archived
from apibank.store.dialogues import Seen, states_of
from apibank.store.exchange.copying import Copied, check_target, copy_dialogues
from apibank.store.jobs import dismiss, is_running, start_job
from apibank.store.people import Role
from apibank.store.stand_in_key import stand_ins_of
from apibank.store.tags import MAX_TAG, add_tag, remove_tag, tags_in
from apibank.ui.data.catalogue import go_to
from apibank.ui.data.stand_ins import replaced_note, stand_ins_field
from apibank.ui.data.table import Table
from apibank.ui.kit.actions import button, flash, job_status, step_button, undo_offer
from apibank.ui.kit.forms import Form, choice
from apibank.ui.kit.sign_in import may
from apibank.ui.kit.text import muted, notice


def can_select(dataset: Dataset) -> bool:
    """From a release or an archived dataset, a lead can still copy."""
    return may(Role.LEAD if dataset.why_read_only else Role.ANNOTATOR)


class SelectionBar:
    def __init__(self, db: Database, user: str, dataset: Dataset, table: Table) -> None:
        self.db, self.user, self.dataset, self.table = db, user, dataset, table
        self.seen, self._offer = table.selected, undo_offer()
        self.amount = plural(len(self.seen), "dialogue")

    def show(self, total: int, select_all: Callable[[], None]) -> None:
        """Always drawn, so that no row moves under the pointer when the first is ticked."""
        if not self.dataset.why_read_only:
            self._tagging()
            self._sending()
        if may(Role.LEAD) and not self.dataset.why_read_only:
            if self.seen and all(status == Status.REJECTED for _, status in self.seen.values()):
                self._reopening()
            else:
                self._rejecting()
        if may(Role.LEAD):
            self._copying()
        if self.seen:
            clear = partial(self.table.select, {})
            step_button(
                f"{len(self.seen):,} selected",
                clear,
                key="data.clear",
                icon=":material/close:",
                type="tertiary",
                help="Clear the selection",
            )
        if len(self.seen) != total:
            step_button(f"Select all {total:,}", select_all, key=f"data.all.{total}", type="tertiary")

    def _menu(self, label: str) -> DeltaGenerator:
        key = f"data.{label}.{self.table.version}"  # So it closes when its work has emptied the selection.
        return st.popover(label, disabled=not self.seen, key=key)

    def _form(self, name: str) -> Form:
        return Form(name, about=self.table.version, width=320)

    def _tagging(self) -> None:
        def change(act: Callable[..., list[int]], undo: Callable[..., object], said: str) -> None:
            changed = act(self.db, self.seen, name or "", user=self.user)
            self.table.select({})
            self._offer(
                said.format(plural(len(changed), "dialogue")), partial(undo, self.db, changed, name, user=self.user)
            )

        with self._menu("Tag"), self._form("tag") as form:
            known, hint = tags_in(self.db, self.dataset.name), f"Choose one, or type up to {MAX_TAG} characters"
            name = choice("Tag", known, placeholder=hint, accept_new_options=True, **form.field("tag"))
            with st.container(horizontal=True):
                form.submit(f"Tag {self.amount}", partial(change, add_tag, remove_tag, "Tagged {}."), type="primary")
                untag = partial(change, remove_tag, add_tag, "Took the tag off {}.")
                form.submit("Take it off", untag, enter=False, disabled=name not in known)

    def _sending(self) -> None:
        with self._menu("Send to Verify"), self._form("send") as form:
            muted("They go to the front of every verifier's queue. What is scored now stays so until someone decides.")
            note = st.text_input("What to look at", placeholder="Optional", **form.field("note"))
            send, recall = (partial(each, note=note) for each in (curating.send_to_verify, curating.recall_from_verify))
            work = partial(self._act, send, recall, "Sent {} to Verify.")
            form.submit(f"Send {self.amount}", work, type="primary")

    def _rejecting(self) -> None:
        with self._menu("Reject"), self._form("reject") as form:
            muted("They are no longer scored or verified. Nothing is deleted, and they can be reopened.")
            reason = choice("Reason", REJECTION_REASONS, placeholder="Choose a reason", **form.field("reason"))
            note = st.text_input("Note", placeholder="Optional", **form.field("note"))
            reject = partial(curating.reject_dialogues, reason=reason, note=note)
            work = partial(self._act, reject, curating.reopen_dialogues, "Rejected {}.")
            form.submit(f"Reject {self.amount}", work, type="primary")

    def _reopening(self) -> None:
        again = partial(curating.reject_dialogues, reason="Other", note="Reopening it was undone.")
        with self._menu("Reopen"), self._form("reopen") as form:
            muted("Each gets the status that it had before it was rejected.")
            work = partial(self._act, curating.reopen_dialogues, again, "Reopened {}.")
            form.submit(f"Reopen {self.amount}", work, type="primary")

    def _act(self, work: Callable[..., Outcome], undo: Callable[..., Outcome], said: str) -> None:
        def report(step: Callable[..., Outcome], seen: Seen) -> Outcome:
            return _remark_on(step(self.db, self.dataset.name, seen, user=self.user))

        done = report(work, self.seen).done
        self.table.select({})
        if done:
            self._offer(said.format(plural(len(done), "dialogue")), partial(report, undo, done))

    def _copying(self) -> None:
        db, source = self.db, self.dataset.name

        def start() -> None:
            check_target(db, source, target or "", may_exist=True)
            curating.require_unchanged(db, self.seen)
            work = partial(_copy, db, source, target, sorted(self.seen), with_stand_ins, self.user)
            start_job(db, _job_name(self.user), work, user=self.user)
            self.table.select({})

        with self._menu("Copy"), self._form("copy") as form:
            muted("Each copy keeps its status, approvals and tags, and names its origin.")
            others = [
                each.name for each in list_datasets(db) if each.name != source and each.world == self.dataset.world
            ]
            hint = "Choose one, or type a new name"
            target = choice("To the dataset", others, placeholder=hint, accept_new_options=True, **form.field("to"))
            with_stand_ins = stand_ins_field(form)
            busy = is_running(db, _job_name(self.user))
            form.submit(f"Copy {self.amount}", start, type="primary", disabled=busy or not target)


@dataclass(frozen=True)
class _CopyDone:
    copied: Copied
    made: Seen
    replaced: Replaced | None


def _job_name(user: str) -> str:
    return f"copy by {user}"


def _copy(
    db: Database, source: str, target: str, keys: list[int], with_stand_ins: bool, user: str, progress: Progress
) -> _CopyDone:
    stand_ins = stand_ins_of(db) if with_stand_ins else None
    copied = copy_dialogues(db, source, target, keys, stand_ins=stand_ins, may_exist=True, user=user, progress=progress)
    return _CopyDone(copied, states_of(db, copied.keys), stand_ins.replaced if stand_ins else None)


def copy_status(db: Database, user: str) -> None:
    """The person's copy as it runs, and then what it did, until they move on."""
    job = job_status(db, name := _job_name(user))
    if job is None or not job.finished.is_set():
        return
    close = partial(dismiss, db, name)
    if job.error:
        button("Close", close, about=id(job), type="tertiary")
        return
    done: _CopyDone = job.result
    target, is_new = done.copied.dataset, done.copied.is_new

    def open_it() -> None:
        close()
        go_to("Dialogues", target)

    def undo() -> None:
        if is_new:
            set_archived(db, target, True, user=user)
        else:
            _remark_on(curating.reject_dialogues(db, target, done.made, "Other", "The copy was undone.", user=user))
        close()

    with st.container(border=True):
        notice(f"Copied {plural(len(done.made), 'dialogue')} to {target}.", "good")
        for warning in done.copied.warnings:
            notice(warning, "warning")
        if done.replaced:
            replaced_note(done.replaced)
        with st.container(horizontal=True):
            button("Open the copy", open_it, about=id(job), type="primary")
            if done.made:
                undone = f"Archived {target}." if is_new else f"Rejected the copies in {target}."
                button("Undo the copy", undo, about=id(job), done=undone, icon=":material/undo:")
            button("Close", close, about=id(job), type="tertiary")


def _remark_on(outcome: Outcome) -> Outcome:
    for remark in outcome.remarks():
        flash(remark, "warning")
    return outcome
