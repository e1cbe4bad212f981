"""What a dataset tells and offers a model: its system prompt and its tools, now and earlier."""

from functools import partial

import streamlit as st

from apibank.core.briefing import MAX_PROMPT, Briefing
from apibank.core.phrases import listed, plural
from apibank.render.elements import tag
from apibank.store.database import Database
from apibank.store.datasets import Dataset, earlier_briefings, get_dataset, set_briefing
from apibank.store.people import Role
from apibank.store.prompts import dataset_changes
from apibank.store.runs import list_runs
from apibank.ui.data.catalogue import choose_dataset
from apibank.ui.kit.actions import button
from apibank.ui.kit.forms import Form
from apibank.ui.kit.sign_in import may
from apibank.ui.kit.text import html, muted, notice, text
from apibank.ui.kit.undoing import undoable

_EARLIER_SHOWN = 10
_OFFERS = {
    True: "All tools of the dialogue's tool set",
    False: "Only the tools that the dialogue calls, and its extra tools",
}
_ABOUT_OFFERS = (
    "As in real use, the model has to pick the right one. At levels 2 and 3 it still has to search.",
    "As in the API-Bank paper. Extra tools are wrong ones that a writer adds, so most requests have one tool to pick.",
)


def briefing_view(db: Database, user: str) -> None:
    dataset = choose_dataset(db)
    now, before = st.columns([1.7, 1], gap="large")
    with now:
        if may(Role.LEAD) and not dataset.is_release:
            _form(db, dataset, user)
        else:
            muted(dataset.briefing.summary(), " ", dataset.why_read_only or "A lead can change this.")
            text(dataset.system_prompt)
    with before:
        if changed := [run.name for run in list_runs(db, dataset.name) if dataset_changes(db, run)]:
            notice(
                f"These runs had another prompt or other tools, and are scored as they were asked: {listed(changed)}."
            )
        if not dataset.is_release:
            _earlier(db, dataset, user)


def _form(db: Database, dataset: Dataset, user: str) -> None:
    saved = dataset.briefing
    with Form("briefing", about=dataset.name, saved=saved) as form:
        prompt = st.text_area(
            "System prompt",
            form.first("prompt", lambda: saved.system_prompt),
            height=380,
            max_chars=MAX_PROMPT,
            placeholder="Your assistant's role and rules. A dialogue that opens with a system turn uses that instead.",
            **form.field("prompt"),
        )
        offers_all = saved.offers_all_tools
        if dataset.world:
            index = form.first("tools", lambda: list(_OFFERS).index(saved.offers_all_tools))
            offers_all = st.radio(
                "A model sees", list(_OFFERS), index, _OFFERS.__getitem__, captions=_ABOUT_OFFERS, **form.field("tools")
            )
        else:
            muted("This dataset has no environment, so a model sees all the tools that each dialogue lists.")
        briefing = Briefing(system_prompt=prompt or "", offers_all_tools=offers_all)
        save = partial(set_briefing, db, dataset.name, briefing, user=user)
        done = f"The prompt and tools of {dataset.name} are saved. New runs will use them."
        form.submit("Save", undoable(db, user, save, done), enter=False, type="primary")
        muted("What you replace is kept. Earlier runs keep the prompt and the tools that they began with.")


def _earlier(db: Database, dataset: Dataset, user: str) -> None:
    versions = earlier_briefings(db, dataset.name)
    if versions:
        st.subheader("Earlier versions", anchor=False)
    for each in versions[:_EARLIER_SHOWN]:
        prompt = tag("div", each.briefing.system_prompt, css="ab-text")
        summary = each.briefing.summary()
        with st.container(border=True):
            html(tag("details", tag("summary", summary), prompt) if each.briefing.system_prompt else summary)
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                muted(f"Replaced by {each.replaced_by} on {each.replaced_at[:10]}")
                if may(Role.LEAD) and each.briefing != dataset.briefing:
                    button(
                        "Use again",
                        partial(set_briefing, db, dataset.name, each.briefing, user=user),
                        key=f"use again {each.key}",
                        about=dataset.briefing,
                        now=lambda: get_dataset(db, dataset.name).briefing,
                        done="The earlier version is in use again.",
                    )
    if (more := len(versions) - _EARLIER_SHOWN) > 0:
        muted(f"And {plural(more, 'older one')}: the command “apibank datasets prompt” lists them all.")
