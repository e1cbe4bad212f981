"""Choosing what the Batches page is about, and the forms that set up a batch and a dataset's rules."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from apibank.annotate.approvals import is_solo
from apibank.annotate.batches import Batch, Plan, api_labels, create_batch, list_batches, make_plan, update_batch
from apibank.annotate.workflow import set_review_rules
from apibank.core.records import LEVEL_NAMES
from apibank.store.database import Database
from apibank.store.datasets import MAX_APPROVALS, get_dataset, list_datasets
from apibank.store.drafts import prepare_target, writing_targets
from apibank.store.people import workers
from apibank.store.work_reports import Scope
from apibank.store.worlds import load_world
from apibank.ui.kit.actions import action
from apibank.ui.kit.text import literal, muted

VIEW, _SCOPE = "view", "scope"


def choose_scope(db: Database, user: str) -> tuple[Scope, Batch | None]:
    batches = {f"Batch: {batch.name}": batch for batch in list_batches(db)}
    usual = writing_targets(db, user)[0].dataset
    names = sorted((each.name for each in list_datasets(db)), key=lambda name: name != usual)
    scopes = {label: batch.scope for label, batch in batches.items()}
    scopes |= {f"Dataset: {name}": Scope(name) for name in names}
    with st.container(horizontal=True, key="desk_heading", horizontal_alignment="right"):
        chosen = st.selectbox(
            "Batch or dataset", list(scopes), key=_SCOPE, bind="query-params", label_visibility="collapsed", width=320
        )
    return scopes.get(chosen, Scope(usual)), batches.get(chosen)


def new_batch_form(db: Database, user: str) -> None:
    muted("A batch hands its writers briefs: a level and an API, chosen to fill the quotas and the gaps in coverage.")
    naming, placing = st.columns(2)
    naming.text_input("Name", key="batch.new.name", placeholder="March, round 1")
    place = placing.selectbox("Dataset", writing_targets(db, user), format_func=str)
    plan = _plan_inputs(db, place.world, Plan(target=50), "batch.new")

    def create() -> None:
        with db.write():
            name = st.session_state["batch.new.name"]
            batch = create_batch(db, name, prepare_target(db, place, user=user), plan(), user=user)
        st.session_state.update({_SCOPE: f"Batch: {batch.name}", VIEW: "Progress"})

    st.button("Create the batch", type="primary", on_click=action(create, "The batch is open to its writers."))


def settings(db: Database, scope: Scope, batch: Batch | None, user: str) -> None:
    dataset = get_dataset(db, scope.dataset)
    st.subheader(literal(f"Review in {dataset.name}"), anchor=False)
    key = f"rules.{dataset.name}"
    with st.form(key, border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        most = max(MAX_APPROVALS, dataset.approvals_needed)
        st.number_input("Approvals needed", 1, most, dataset.approvals_needed, key=f"{key}.approvals", width=180)
        tip = "Always so for someone who is alone in the workbench. Such approvals are recorded as their own."
        st.checkbox("Authors may approve their own work", is_solo(db, dataset.name), key=f"{key}.solo", help=tip)
        st.form_submit_button("Save the rules", on_click=action(partial(_save_rules, db, dataset.name, user), "Saved."))
    if batch is None or dataset.world is None:
        return
    st.subheader(literal(f"Plan of {batch.name}"), anchor=False)
    key = f"batch.old.{batch.name}"
    plan = _plan_inputs(db, dataset.world, batch.plan, key)
    with st.container(horizontal=True, vertical_alignment="center"):
        closed = f"{key}.closed"
        save = action(
            lambda: update_batch(db, batch.name, plan(), closed=st.session_state[closed], user=user), "Saved."
        )
        st.button("Save the plan", type="primary", on_click=save)
        st.checkbox("Closed: hand out no more briefs", batch.closed, key=closed)


def _save_rules(db: Database, dataset: str, user: str) -> None:
    approvals, solo = (st.session_state[f"rules.{dataset}.{name}"] for name in ("approvals", "solo"))
    set_review_rules(db, dataset, approvals_needed=approvals, solo=solo, user=user)


def _plan_inputs(db: Database, world: str, plan: Plan, key: str) -> Callable[[], Plan]:
    """Returns what reads the inputs, for a callback: by then they may hold more than they do now."""
    target, *quotas = st.columns(4)
    target.number_input("Target: approved dialogues", 1, 1_000_000, plan.target, key=f"{key}.target")
    for column, level in zip(quotas, LEVEL_NAMES, strict=True):
        column.number_input(f"At level {level}, at least", 0, value=plan.levels.get(level, 0), key=f"{key}.{level}")
    known = dict.fromkeys([*api_labels(load_world(db, world)), *plan.apis])
    hint = "None: briefs go round all the APIs"
    apis = st.multiselect("APIs with a quota", list(known), list(plan.apis), key=f"{key}.apis", placeholder=hint)
    with st.container(horizontal=True):
        for api in apis:
            st.number_input(literal(api), 0, value=plan.apis.get(api, 1), key=f"{key}.{api}", width=230)
    people = list(dict.fromkeys([*workers(db), *plan.writers]))
    hint = "Anyone. Pick people, or type a newcomer's name"
    st.multiselect("Writers", people, plan.writers, key=f"{key}.writers", placeholder=hint, accept_new_options=True)
    st.text_area("Instructions, shown with each brief", plan.instructions, key=f"{key}.instructions", height=70)

    def entered() -> Plan:
        state = st.session_state
        return make_plan(
            levels={level: state[f"{key}.{level}"] for level in LEVEL_NAMES},
            apis={api: state.get(f"{key}.{api}", 1) for api in state[f"{key}.apis"]},
            **{name: state[f"{key}.{name}"] for name in ("target", "writers", "instructions")},
        )

    return entered
