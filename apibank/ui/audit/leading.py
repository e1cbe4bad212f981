"""A lead's views of one audit: its design and pilot, its ties, and its sheets."""

from functools import partial
from typing import Any

import streamlit as st
from markupsafe import Markup
from streamlit.runtime.uploaded_file_manager import UploadedFile

from apibank.audit import decisions, rulings, votes
from apibank.audit.audits import Audit, change_rubric, delete_audit, freeze, is_deletable, screened_members
from apibank.audit.decisions import ItemVotes
from apibank.audit.imported_sheets import digest_of, imported_sheets, take_back_sheet
from apibank.audit.labelling import labels_of
from apibank.audit.lists_html import remark_html
from apibank.audit.report import agreement
from apibank.audit.report_html import agreement_html, design_html, rubric_html
from apibank.audit.sheet_rows import LikeNamesError
from apibank.audit.sheets import bring_back_sheet, import_ratings, rating_sheet
from apibank.audit.votes import Kind
from apibank.core.errors import InputError
from apibank.core.phrases import plural
from apibank.formats.sheets import SheetKind
from apibank.render.elements import tag
from apibank.store.database import Database
from apibank.ui.audit.choosing import open_audit, report_link
from apibank.ui.audit.desk import JudgingDesk, Seen
from apibank.ui.audit.labelling import labelled_so_far, labelling_status
from apibank.ui.audit.planner import ceiling_html
from apibank.ui.audit.reopening import reopening
from apibank.ui.audit.screen import aside, history_html, item_reading, item_screen, note_box, verdict_form
from apibank.ui.audit.setup import edited_rubric, rubric_editor
from apibank.ui.kit.actions import button, digest, flash
from apibank.ui.kit.address import Address
from apibank.ui.kit.deck import Screen
from apibank.ui.kit.forms import Form, choice, unpacked
from apibank.ui.kit.text import html, muted, notice
from apibank.ui.kit.undoing import undoable

_RULED = "audit.ruled"
_KINDS: tuple[SheetKind, ...] = ("xlsx", "csv")


def design(db: Database, current: Audit, user: str) -> None:
    html(design_html(current))
    if current.design.assisted:
        html(ceiling_html(current.design.claim, screened_members(db, current)))
    labelling_status(db, current, user)
    if current.design.labeller and (labels := labels_of(db, current)).complete:
        notice(labelled_so_far(current.design.labeller, labels), "good")
    if current.piloting:
        _end_of_pilot(db, current, user)
    else:
        html(decisions.progress_of(db, current).summary())
        reopening(db, current, user)
        html(rubric_html(current.design.whole_rubric))
    if is_deletable(db, current):
        _delete_menu(db, current, user)


def _delete_menu(db: Database, current: Audit, user: str) -> None:
    def delete() -> None:
        delete_audit(db, current, user=user)
        Address("audit").restart()

    with st.popover("Delete this audit", icon=":material/delete:", type="tertiary", key=f"audit.delete.{current.key}"):
        st.write("Nobody has rated its sample. A pilot's ratings go with it. The Restore page can bring it back.")
        button("Delete", undoable(db, user, delete, f"Deleted {current.name}."), about=current.key)


def adjudication(desk: JudgingDesk, current: Audit) -> None:
    if current.piloting:
        _pilot_verdicts(desk, current)
        return
    db = desk.db
    muted("To adjudicate is to decide an item yourself, when its raters tied or skipped it.")
    referred = rulings.referred(db, current)
    waiting = sum(tally.usable is None for tally in referred)
    if not waiting:
        notice(f"No tied or skipped item is waiting for a lead. {decisions.progress_of(db, current).summary()}", "good")
        report_link(current.name, "Open the report")
    label = f"{plural(waiting, 'item')} for a lead" if waiting else "Review a ruling"
    # One's own ruling moves on to the next item. Nothing that others do changes the choice.
    own = [each.ruling.key for each in referred if each.ruling and each.ruling.rater == desk.user]
    latest = st.session_state[_RULED] = max([st.session_state.get(_RULED, 0), *own])
    first = next((each.item.key for each in referred if each.usable is None), None)
    key = f"{current.key}.{latest}"
    tally = _choose(label, referred, key, default=first, placeholder="Choose an item") if referred else None
    if tally is None:
        desk.show(Screen("none", Markup()))  # It still says what became of the last ruling.
        return
    rubric, start = current.design.rubric, tally.ruling.judgement if tally.ruling else None
    said = votes.all_votes_on(db, tally.item)
    screen = item_screen(
        Seen(current, tally.item, votes.changes_in(said)),
        item_reading(db, current, tally.item, start.turns if start else ()),
        _verdicts(current, tally, blind=tally.open_to(desk.user)),
        verdict_form(rubric, "rule", start),
        note_box(desk, start),
        history_html(rubric, [vote for vote in said if vote.kind is Kind.RULING], "restore_ruling"),
    )
    desk.show(screen)


def sheets(db: Database, current: Audit, user: str) -> None:
    out, back = st.columns(2, gap="large")
    with out:
        _send_out(db, current)
    with back:
        _take_in(db, current, user)
    _imported(db, current, user)


def _choose(label: str, tallied: list[ItemVotes], key: str, **look: Any) -> ItemVotes | None:
    by_item = {tally.item.key: tally for tally in tallied}

    def described(item: int) -> str:
        tally = by_item[item]
        states = {
            "decided": tally.ruling,
            "skipped": tally.skipped,
            "tied": tally.tied,
            "raters differ": tally.disputed,
        }
        state = next((f" ({state})" for state, holds in states.items() if holds), "")
        return f"Item {tally.item.number}{state}: {tally.item.opening[:100]}"

    return by_item.get(choice(label, by_item, shown=described, key=f"audit.item.{key}", **look))


def _verdicts(current: Audit, tally: ItemVotes, *, blind: bool = False) -> Markup:
    shown = tally.of_kind(Kind.SKIP) if blind else tally.current
    hidden = "Its ratings are hidden, because you could still rate it yourself." if blind and tally.ratings else ""
    return tag("div", *(remark_html(current.design.rubric, entry.published) for entry in shown)) + aside(hidden)


def _pilot_verdicts(desk: JudgingDesk, current: Audit) -> None:
    db = desk.db
    rated = sorted(
        (each for each in decisions.votes_of(db, current) if each.current), key=lambda each: not each.disputed
    )
    if not rated:
        notice("Nobody has rated the pilot yet. Its verdicts will be here side by side, to talk over.")
    elif tally := _choose("The pilot's verdicts, disagreements first", rated, f"{current.key}.pilot"):
        then = aside("A pilot needs no rulings. Under Design, revise the rubric and freeze it.")
        dialogue = item_reading(db, current, tally.item)
        desk.show(item_screen(Seen(current, tally.item, 0), dialogue, _verdicts(current, tally), then))


def _end_of_pilot(db: Database, current: Audit, user: str) -> None:
    html(tag("b", "Agreement in the pilot"), agreement_html(agreement(decisions.votes_of(db, current))))
    with Form("pilot rubric", about=current.key, saved=current.design.rubric) as form:
        buttons = st.container(horizontal=True)
        table = rubric_editor(form, current.design.rubric)

    def save() -> None:
        change_rubric(db, current, edited_rubric(table), user=user)
        open_audit(current.name)

    def save_and_freeze() -> None:
        with db.write():
            save()
            freeze(db, current, user=user)

    with buttons:
        frozen = "The rubric is frozen, and the sample is open."
        form.submit(
            "Freeze and start rating", save_and_freeze, done=frozen, type="primary", icon=":material/lock:", enter=False
        )
        form.submit("Save the rubric and go on piloting", undoable(db, user, save, "The rubric is saved."), enter=False)


def _send_out(db: Database, current: Audit) -> None:
    st.subheader("Send out", anchor=False)
    muted(
        "For people who rate outside this app. A sheet has each dialogue and nobody's verdict. "
        "The xlsx also has the rubric."
    )
    rater = st.text_input(
        "For which rater",
        placeholder="Anyone",
        live=True,
        help="With a name, the sheet has only the items that this person can still rate.",
        key="audit.sheet.for",
        persist_state="session",
    )
    tallied = decisions.votes_of(db, current)
    wanted = sum(not rater.strip() or tally.open_to(rater) for tally in tallied)
    _downloads(db, current, plural(wanted, "item"), rater.strip(), ties=False, disabled=not wanted)
    if ties := sum(tally.usable is None for tally in rulings.referred(db, current)):
        muted("For a lead: the tied and skipped items, with their raters' verdicts.")
        _downloads(db, current, f"{ties:,} to decide", rater.strip(), ties=True, disabled=False)


def _downloads(db: Database, current: Audit, label: str, rater: str, *, ties: bool, disabled: bool) -> None:
    with st.container(horizontal=True):
        for kind in _KINDS:
            st.download_button(
                f"{label} as {kind}",
                partial(rating_sheet, db, current, kind, rater=rater, ties=ties),
                f"{current.name}{' ties' * ties}.{kind}",
                icon=":material/download:",
                on_click="ignore",
                disabled=disabled,
            )


def _imported(db: Database, current: Audit, user: str) -> None:
    taken_in = imported_sheets(db, current)
    if taken_in:
        st.subheader("Imported", anchor=False)
        with st.container(horizontal=True, vertical_alignment="center", wrap=False, width=820):
            muted(decisions.progress_of(db, current).summary())
            report_link(current.name, "Open the report")
    for sheet in reversed(taken_in):
        take, bring = (
            partial(work, db, current, sheet.number, user=user) for work in (take_back_sheet, bring_back_sheet)
        )
        source = ", ".join(filter(None, (plural(sheet.rows, "row"), sheet.files, f"imported by {sheet.imported_by}")))
        gone = f". Taken back by {sheet.taken_back_by}" if sheet.taken_back_by else ""
        with st.container(horizontal=True, vertical_alignment="center", wrap=False, width=820):
            html(tag("div", tag("b", sheet.rater), f": {source} on {sheet.imported_at[:10]}{gone}.", css="ab-text"))
            button("Bring back" if gone else "Take back", bring if gone else take, about=(current.key, sheet.number))


def _take_in(db: Database, current: Audit, user: str) -> None:
    st.subheader("Import", anchor=False)
    muted(
        "A sheet needs the columns item, rater and verdict, and may have reasons, note and turns. "
        "A preview comes first."
    )
    with Form("sheets", about=current.key) as form:
        if uploads := form.files("Filled sheets"):
            _import_sheets(db, current, user, form, uploads)


def _import_sheets(db: Database, current: Audit, user: str, form: Form, uploads: list[UploadedFile]) -> None:
    rater = st.text_input("Rater of the rows that name none", live=True, **form.field("rater")).strip()
    try:
        files = unpacked(uploads)
        importing = partial(import_ratings, db, current, files, rater=rater, user=user)
        try:
            preview = importing(preview=True)
        except LikeNamesError as error:
            notice(str(error), "warning")
            names = digest(rater, digest_of(files))
            if not st.checkbox("The raters with like names are different people", **form.field(names)):
                return
            importing = partial(importing, different_people=True)
            preview = importing(preview=True)
    except InputError as error:
        notice(str(error), "bad")
        return
    raters = f"\nRaters: {', '.join(preview.raters)}." if preview.raters else ""
    notice(f"\n{preview.summary()}{raters}\nAfterwards: {preview.progress}", "info", "Preview: nothing is saved yet.")
    if preview.warnings:
        notice("\n".join(preview.brief_warnings()), "warning")
    form.submit("Import these ratings", lambda: flash(importing().summary()), enter=False, type="primary")
