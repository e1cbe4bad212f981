"""Designing an audit, with the planner beside it."""

from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any

import streamlit as st

from apibank.agent.endpoint import Endpoint, Pace
from apibank.audit.audits import (
    MAX_PILOT,
    MAX_RATERS,
    Design,
    audit_names,
    check_size,
    create_audit,
    fitted_size,
    paper_claim,
)
from apibank.audit.claims import MAX_SIZE, Claim
from apibank.audit.labelling import labeller_for
from apibank.audit.planning import suggested_size
from apibank.audit.rubric import RUBRIC_COLUMNS, Rubric, rubric_from_rows
from apibank.audit.sampling import Allocation, new_seed
from apibank.audit.screening import ASSISTED_RUBRIC, UNKNOWN_NAME, Faults, Screened, find_faults, screen, split_rubric
from apibank.core.errors import InputError
from apibank.core.records import GOLD_STATUSES
from apibank.formats.files import reading
from apibank.generate.generations import list_generations
from apibank.render.elements import tag
from apibank.store import people
from apibank.store.database import Database
from apibank.store.datasets import OFFICIAL_TRAIN, find_dataset, list_datasets
from apibank.store.old_versions import Kind, list_old_versions
from apibank.store.populations import members_of, strata_sizes
from apibank.ui.audit.choosing import View, open_audit
from apibank.ui.audit.labelling import model_fields, start_labelling
from apibank.ui.audit.planner import ceiling_note, checked_population, planner
from apibank.ui.kit.actions import button, flash
from apibank.ui.kit.address import Address
from apibank.ui.kit.forms import Form, choice
from apibank.ui.kit.text import html, muted, notice

if TYPE_CHECKING:
    from pandas import DataFrame

_ALLOCATIONS: dict[Allocation, str] = {"proportional": "In proportion", "equal": "Equal shares"}
_WIDTHS = (130, 65, 170, 170, 170)
"""Of the rubric's columns. They fit a window of 1024 pixels, and grow in a wider one."""
_HOW = {
    True: "An automatic check reads every dialogue first. People rate a sample of those that pass.",
    False: "People rate a sample of all the dialogues, and look for every fault themselves.",
}


@dataclass(frozen=True)
class _Draft:
    name: str
    design: Design
    screened: list[Screened]
    """Empty for a plain audit."""
    faults: Faults | None


def new_audit(db: Database, user: str) -> None:
    sizes = {each.name: sum(strata_sizes(db, each.name).values()) for each in list_datasets(db, with_releases=True)}
    if not any(sizes.values()):
        notice("No dataset has approved or imported dialogues. Download, import or generate some first.")
        return
    address = Address("audit")
    linked = address.get("dataset")
    if linked and not sizes.get(linked):
        raise address.dead("dataset", linked, " with approved or imported dialogues")
    designing, planning = st.columns([1, 1.1], gap="medium")
    with designing, Form("new audit", about=linked) as form, st.container(horizontal=True, wrap=False):
        assisted = st.toggle("Assisted", True, **form.field("assisted"))
        muted(_HOW[assisted])
    table = _rubric_table(form, assisted)
    with form:
        try:
            rubric = edited_rubric(table)
            draft = _draft(db, form, sizes, linked, rubric, assisted, user)
            model = model_fields(form) if assisted else None
            with planning:
                if assisted:
                    ceiling_note(draft.design, draft.screened, partial(_switch_fatal, form, rubric))
                planner(db, form, draft.design, draft.screened)
        except InputError as error:
            notice(str(error), "bad")
            button("Draw the sample", type="primary", icon=":material/casino:", disabled=True)
            return
        design = draft.design

        def draw() -> None:
            endpoint = Endpoint.checked(*model) if model else None
            labeller = labeller_for(endpoint, design.rubric) if endpoint else None
            made = create_audit(db, draft.name, design.replace(labeller=labeller), known=draft.faults, user=user)
            if endpoint:
                start_labelling(db, made, endpoint.key, Pace(), endpoint.base_url, user)
                flash("The sample is drawn. Rating need not wait for the model.")
            open_audit(made.name, View.DESIGN if endpoint else View.RATE)  # Design shows a mistyped address.

        label = "Draw the sample and start the pilot" if design.pilot else "Draw the sample"
        _advice(db, design)
        form.submit(label, draw, key="draw", enter=False, type="primary", icon=":material/casino:")


def rubric_editor(form: Form, rubric: Rubric) -> "DataFrame":
    return _editor(form, _as_table(rubric))


def edited_rubric(table: "DataFrame") -> Rubric:
    rows = table.astype(object).where(table.notna(), None).itertuples(index=False)
    return rubric_from_rows((f"The rubric, row {number}", row) for number, row in enumerate(rows, 1))


def _advice(db: Database, design: Design) -> None:
    lines = ["The sample cannot grow later: adding items until a verdict appears would bias that verdict."]
    if not find_dataset(db, OFFICIAL_TRAIN):
        lines.append("The paper's own dialogues are under Study API-Bank, on Home. New to rating? Try Practice.")
    muted(" ".join(lines))
    if design.raters > len(people.workers(db)):
        notice(f"Each item waits for {design.raters} different people. To audit alone, choose 1 rater per item.")


def _as_table(rubric: Rubric) -> "DataFrame":
    import pandas as pd  # Only here, since a rater opens the same page.

    return pd.DataFrame(rubric.rows(), columns=[name.capitalize() for name in RUBRIC_COLUMNS])


def _editor(form: Form, start: "DataFrame", more: str = "") -> "DataFrame":
    hint = f"The faults to look for. A fatal one makes a dialogue unusable. Double-click a cell to edit it.{more}"
    html(tag("b", "Rubric "), tag("span", hint, css="ab-muted"))
    return form.table(
        start,
        num_rows="dynamic",
        hide_index=True,
        row_height=84,
        height="content",
        column_config={
            name.capitalize(): {"width": width} for name, width in zip(RUBRIC_COLUMNS, _WIDTHS, strict=True)
        },
    )


def _rubric_table(form: Form, assisted: bool) -> "DataFrame":
    """Turning assistance on or off adds or removes the one reason that comes with it, and keeps all other edits."""
    import pandas as pd

    key, put_by = form.key("rubric"), form.key("reason put by")
    was, switches, table = st.session_state.get(key, (True, 0, _as_table(ASSISTED_RUBRIC)))
    if was != assisted:
        its_row = table["Reason"] == UNKNOWN_NAME.label
        added = st.session_state[put_by] if assisted else None
        st.session_state[put_by] = table[its_row]
        switches, table = switches + 1, pd.concat([table[~its_row], added], ignore_index=True)
    with Form("new rubric", about=(key, switches)) as own:
        table = _editor(own, table, " Rename an automatic one to leave it to raters." * assisted)
    st.session_state[key] = assisted, switches, table
    return table


def _switch_fatal(form: Form, rubric: Rubric, reason: str) -> None:
    key = form.key("rubric")
    assisted, switches, _ = st.session_state[key]
    st.session_state[key] = assisted, switches + 1, _as_table(rubric.with_fatal(rubric.fatal ^ {reason}))


def _draft(
    db: Database, form: Form, sizes: dict[str, int], linked: str | None, rubric: Rubric, assisted: bool, user: str
) -> _Draft:
    names = [name for name, size in sizes.items() if size]
    generated = [each.name for each in list_generations(db) if each.name in names]
    first = OFFICIAL_TRAIN if OFFICIAL_TRAIN in names else max(generated, key=sizes.__getitem__, default=None)
    wide, narrow = st.columns([1.7, 1])
    with wide:
        dataset = choice(
            "Dataset",
            names,
            default=linked or first,
            shown=lambda name: f"{name} ({sizes[name]:,})",
            help="The sample is drawn from its approved and imported dialogues.",
            **form.field("dataset"),
        )
    name = narrow.text_input("Name", form.first("name", partial(_unused_name, db)), **form.field("name"))
    claim, available = _claim(form, paper_claim(db, dataset)), sizes.get(dataset, 0)
    asked, decided = split_rubric(rubric) if assisted else (rubric, ())
    checked = (checked_population(db, dataset, user) or st.stop()) if assisted else None
    screened = screen(checked.members, checked.faults, decided) if checked else []
    rejected = sum(each.rejected for each in screened)
    with st.container(horizontal=True, wrap=False, vertical_alignment="bottom"):
        # Its limit is not the population's size, which others change.
        suggested = form.first(f"{dataset} {assisted}", lambda: suggested_size(claim, max(1, available), rejected))
        size = st.number_input("Sample size", 1, MAX_SIZE, suggested, **form.field(("size", dataset, assisted)))
        raters = st.number_input("Raters per item", 1, MAX_RATERS, 2, **form.field("raters"))
        hint = "A trial round on other dialogues, after which you can still change the rubric. It does not count."
        pilot = st.number_input("Pilot items", 0, MAX_PILOT, 0, help=hint, **form.field("pilot"))
    with st.expander("More about the sample", type="compact"):
        hint = "Draws from each group separately (stratified sampling). Choose level, or type a field of the metadata."
        field = form.field("strata")
        strata = choice("Group by", ["level"], placeholder="Nothing", accept_new_options=True, help=hint, **field)
        with st.container(horizontal=True, wrap=False):
            allocation = choice(
                "Shares", _ALLOCATIONS, shown=_ALLOCATIONS.__getitem__, disabled=not strata, **form.field("shares")
            )
            hint, start = "The same seed draws the same sample again.", form.first("seed", new_seed)
            seed = st.number_input("Seed", value=start, step=1, help=hint, **form.field("seed"))
        shown = st.checkbox("Show automatic findings to raters (the report will say so)", **form.field("findings"))
    check_size(dataset, available, size, pilot)
    if checked and strata:
        members = members_of(db, dataset, GOLD_STATUSES, strata)
        screened = screen(members, find_faults(db, dataset, members, known=checked.faults), decided)
    if 0 < (fitted := fitted_size(available - rejected, size, pilot)) < size:
        muted(f"The sample will be {fitted:,}: all that the automatic check leaves.")
    design = Design(
        dataset=dataset,
        size=fitted or size,
        seed=seed,
        raters=raters,
        claim=claim,
        rubric=asked,
        strata=strata,
        allocation=allocation,
        pilot=pilot,
        show_findings=shown,
        assisted=assisted,
        program_reasons=decided,
    )
    return _Draft(name, design, screened, checked.faults if checked else None)


def _unused_name(db: Database) -> str:
    """Not a deleted audit's either, since links to that are still about."""
    taken = {*audit_names(db), *(old.subject for old in list_old_versions(db, Kind.AUDIT))}
    return next(name for number in count(1) if (name := f"Audit {number}") not in taken)


def _claim(form: Form, paper: Claim) -> Claim:
    def field(name: str) -> dict[str, Any]:
        return form.field((name, paper.counted))  # A tester's rejects have a claim of their own.

    with st.container(horizontal=True, wrap=False, vertical_alignment="bottom"):
        hint = "The rate that the audit puts to the test. At first it is what the API-Bank paper claims."
        rate = st.number_input("Claim, %", 0.1, 99.9, paper.rate * 100, 1.0, "%.1f", help=hint, **field("rate"))
        hint = "Whether the claim is about the share of usable dialogues, or of unusable ones."
        counted = choice("Counting", ["usable", "unusable"], default=paper.counted, help=hint, **field("counted"))
        hint = "A rate that is this many points below the claim still counts as close enough."
        margin = st.number_input(
            "Margin, points", 0.0, 50.0, paper.margin * 100, 1.0, "%.1f", help=hint, **field("margin")
        )
    if paper.counted == "unusable":
        notice(
            "A generator's quality filter rejected these. "
            "The paper says that 78% deserve it, so the audit counts unusable ones."
        )
    with reading("The claim"):
        return Claim(rate=round(rate / 100, 6), margin=round(margin / 100, 6), counted=counted)
