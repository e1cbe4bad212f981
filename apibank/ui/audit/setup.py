"""Designing an audit, with the planner beside it."""

from itertools import count

import pandas as pd
import streamlit as st

from apibank.audit.audits import MAX_PILOT, MAX_RATERS, Design, audit_names, create_audit, paper_claim
from apibank.audit.claims import MAX_SIZE, POWER, RELEASED, Claim, ClaimVerdict, Prospect, plan, suggested_size
from apibank.audit.report_text import stated
from apibank.audit.rubric import DEFAULT_RUBRIC, RUBRIC_COLUMNS, Rubric, rubric_from_rows
from apibank.audit.sampling import Allocation, new_seed
from apibank.core.errors import InputError
from apibank.core.phrases import span
from apibank.formats.files import reading
from apibank.render.elements import table_html, tag
from apibank.store import people
from apibank.store.database import Database
from apibank.store.datasets import find_dataset, list_datasets
from apibank.store.populations import strata_sizes
from apibank.ui.audit.choosing import open_audit
from apibank.ui.audit.screen import meter
from apibank.ui.kit.text import html, muted, notice

_ALLOCATIONS: dict[Allocation, str] = {"proportional": "In proportion", "equal": "Equal shares"}


def new_audit(db: Database, user: str) -> None:
    sizes = {each.name: sum(strata_sizes(db, each.name).values()) for each in list_datasets(db)}
    if not any(sizes.values()):
        notice("No dataset has approved or imported dialogues. Download, import or generate some first.")
        return
    designing, planning = st.columns([1, 1.15], gap="large")
    table = rubric_editor(DEFAULT_RUBRIC, "audit.new.rubric")
    with designing:
        try:
            name, design = _design(db, sizes)
            with planning:
                _planner(db, design)
            label = "Draw the sample and start the pilot" if design.pilot else "Draw and freeze the sample"
            # Not a callback, which would miss a value that was typed just before the click.
            if st.button(label, type="primary", icon=":material/casino:"):
                open_audit(create_audit(db, name, design.replace(rubric=edited_rubric(table)), user=user).name)
            muted("The size is final: topping up until a verdict appears nearly triples false refutations.")
            _advice(db, design)
        except InputError as error:
            notice(str(error), "bad")


def rubric_editor(rubric: Rubric, key: str) -> pd.DataFrame:
    html(tag("b", "Rubric "), tag("span", "Tick the fatal reasons. Double-click a cell to edit it.", css="ab-muted"))
    return st.data_editor(
        pd.DataFrame(rubric.rows(), columns=[name.capitalize() for name in RUBRIC_COLUMNS]),
        key=key,
        num_rows="dynamic",
        hide_index=True,
        row_height=64,
        height="content",
        column_config={name.capitalize(): st.column_config.TextColumn(width=230) for name in RUBRIC_COLUMNS[2:]},
    )


def edited_rubric(table: pd.DataFrame) -> Rubric:
    rows = table.astype(object).where(table.notna(), None).itertuples(index=False)
    return rubric_from_rows((f"The rubric, row {number}", row) for number, row in enumerate(rows, 1))


def _advice(db: Database, design: Design) -> None:
    if design.raters > len(people.workers(db)):
        muted(f"Each item waits for {design.raters} different people. To audit alone, choose 1 rater per item.")
    if not find_dataset(db, RELEASED):
        muted("The paper's own dialogues come with the download on the Home page. New to rating? Try Practice.")


def _design(db: Database, sizes: dict[str, int]) -> tuple[str, Design]:
    names, taken = [name for name, size in sizes.items() if size], audit_names(db)
    with st.container(horizontal=True, wrap=False):
        dataset = st.selectbox(
            "Population",
            names,
            names.index(RELEASED) if RELEASED in names else 0,
            format_func=lambda name: f"{name} ({sizes[name]:,})",
            help="A dataset's approved and imported dialogues. A tester's rejects are a dataset of their own.",
        )
        name = st.text_input("Name", next(free for n in count(1) if (free := f"Audit {n}") not in taken))
    claim = _claim(paper_claim(db, dataset))
    with st.container(horizontal=True, wrap=False):
        suggested = suggested_size(claim, sizes[dataset])
        size = st.number_input("Sample size", 1, min(sizes[dataset], MAX_SIZE), suggested, key=f"audit.size.{dataset}")
        raters = st.number_input("Raters per item", 1, MAX_RATERS, 2, help="Different people. Alone, choose 1.")
        pilot = st.number_input("Pilot items", 0, MAX_PILOT, 0, help="To try the rubric first, outside the sample.")
    with st.expander("Strata, seed and automatic findings", type="compact"):
        with st.container(horizontal=True, wrap=False):
            strata = st.selectbox(
                "Strata",
                ["level"],
                None,
                placeholder="None",
                accept_new_options=True,
                help="Level, or type the name of a field in the dialogues' meta.",
            )
            allocation = st.selectbox(
                "Shares", list(_ALLOCATIONS), format_func=_ALLOCATIONS.__getitem__, disabled=not strata
            )
            seed = st.number_input("Seed", value=st.session_state.setdefault("audit.seed", new_seed()), step=1)
        shown = st.checkbox("Show automatic findings to raters (the report will say so)")
    return name, Design(
        dataset=dataset,
        size=size,
        seed=seed,
        raters=raters,
        claim=claim,
        strata=strata,
        allocation=allocation,
        pilot=pilot,
        show_findings=shown,
    )


def _claim(paper: Claim) -> Claim:
    with st.container(horizontal=True, wrap=False):
        rate = st.number_input("Claim, %", 0.1, 99.9, paper.rate * 100, step=1.0, format="%.1f")
        counted = st.selectbox("Of dialogues that are", ["usable", "unusable"], int(paper.counted == "unusable"))
        hint = "How far below the claim would not matter."
        margin = st.number_input("Margin, points", 0.0, 50.0, paper.margin * 100, step=1.0, format="%.1f", help=hint)
    if paper.counted == "unusable":
        notice("These are a tester's rejects. The paper says that 78% deserve it, so the audit counts unusable ones.")
    with reading("The claim"):
        return Claim(rate=round(rate / 100, 6), margin=round(margin / 100, 6), counted=counted)


def _planner(db: Database, design: Design) -> None:
    claim = design.claim
    with st.container(horizontal=True, wrap=False, vertical_alignment="bottom"):
        html(tag("b", "Planner"), tag("div", "The chance of each verdict, by sample size.", css="ab-muted"))
        supposed = st.number_input("If the true rate is, %", 0.1, 99.9, claim.rate * 100, 1.0, "%.1f", width=170)
    truth, strata = round(supposed / 100, 6), strata_sizes(db, design.dataset, design.strata)
    prospects = plan(claim, truth=truth, size=design.size, strata=strata, allocation=design.allocation)
    headers = ("Items", "Expected interval", *(verdict.label for verdict in prospects[0].chances))
    html(tag("div", table_html(headers, (_row(each, design.size) for each in prospects)), css="ab-plan"))
    for chosen in prospects:
        chance = chosen.chances[ClaimVerdict.SUPPORTED]
        if chosen.size == design.size:
            weak = truth >= claim.rate and chance < POWER
            said = f"At {design.size:,} items, a true {stated(truth)} is supported {chance:.0%} of the time."
            notice(said, "warning" if weak else "info")


def _row(prospect: Prospect, size: int) -> tuple[object, ...]:
    supported, *others = prospect.chances.values()
    items = tag("span", f"{prospect.size:,}", css="ab-chosen" if prospect.size == size else "")
    bar = tag("div", tag("span", f"{supported:.0%}"), meter(supported), css="ab-chance")
    return (items, span(prospect.interval), bar, *(f"{chance:.0%}" for chance in others))
