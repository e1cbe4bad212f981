"""The Restore page: what was deleted or replaced, and a button that brings each back."""

from functools import partial

import streamlit as st

from apibank.annotate.batches import Plan
from apibank.audit.audits import Design
from apibank.audit.report_html import rubric_html
from apibank.audit.rubric import Rubric
from apibank.core.phrases import in_utc, plural
from apibank.core.records import level_name
from apibank.render.elements import badge, fields_html, tag
from apibank.restoring import DELETED, bring_back, title_of
from apibank.store.database import Database
from apibank.store.old_versions import Kind, OldVersion, list_old_versions
from apibank.ui.kit.actions import button, flash
from apibank.ui.kit.forms import page_start
from apibank.ui.kit.text import html, muted, notice
from apibank.ui.kit.undoing import undoable

_PAGE = 20


def old_versions(db: Database, user: str) -> None:
    listed = list_old_versions(db)
    if not listed:
        notice("Nothing has been deleted or replaced. Runs, audits, plans, rules, prompts and guidelines appear here.")
    start = page_start(len(listed), _PAGE, key="restore.page")
    for old in listed[start : start + _PAGE]:
        _row(db, user, old)
    muted("An archived dataset is restored on the Data page, and a dialogue's earlier text from its History.")


def _row(db: Database, user: str, old: OldVersion) -> None:
    deleted, title = old.kind in DELETED, title_of(old)

    def undelete() -> None:
        name = bring_back(db, old, user=user)
        flash(f"{title} is back{'' if name == old.subject else f' as {name}, since its name is in use'}.")

    work = undelete if deleted else undoable(db, user, partial(bring_back, db, old, user=user), f"{title}: restored.")
    with st.container(border=True, horizontal=True, wrap=False, key=f"old-{old.key}"):
        html(
            tag("div", tag("b", title), " ", badge("deleted" if deleted else "replaced"), css="ab-text"),
            tag("div", f"By {old.person}, {in_utc(old.at)}", css="ab-text ab-muted"),
            tag("details", tag("summary", "What it was"), _content(old)),
        )
        button("Restore", work, about=old.key)


def _content(old: OldVersion) -> object:
    content = old.content
    match old.kind:
        case Kind.RUN:
            fields = {"Dataset": content["dataset"], "Model": content["model"] or "Unknown"}
            fields["Added"] = f"By {content['created_by']}, {in_utc(content['created_at'])}"
        case Kind.AUDIT:
            design = Design.model_validate_json(content["design"])
            fields = {"Population": design.dataset, "Sample": plural(design.size, "item"), "By": content["created_by"]}
        case Kind.PLAN:
            fields = _plan_fields(Plan(**content["plan"])) | {"Closed": _yes_or_no(content["closed"])}
        case Kind.RULES:
            fields = {"Approvals needed": str(content["approvals_needed"])}
            fields["Authors approve their own"] = _yes_or_no(content["solo"])
        case Kind.BRIEFING:
            fields = {"Prompt": content["system_prompt"], "All tools": _yes_or_no(content["offers_all_tools"])}
        case Kind.TOOLS:
            fields = {"Tools": ", ".join(tool["name"] for tool in content["service"]["tools"])}
        case Kind.PLAYLIST:
            fields = {"Made": f"By {content['created_by']}, {in_utc(content['created_at'])}"}
        case Kind.GUIDELINES:
            return tag("div", content["text"], css="ab-said ab-raw")
        case Kind.RUBRIC:
            return rubric_html(Rubric(**content["rubric"]))
    return fields_html(fields)


def _plan_fields(plan: Plan) -> dict[str, str]:
    quotas = {level_name(level): least for level, least in plan.levels.items()} | plan.apis
    return {
        "Target": f"{plan.target:,}",
        "Quotas": "; ".join(f"{name}: {least:,}" for name, least in quotas.items() if least) or "None",
        "Writers": ", ".join(plan.writers) or "Anyone",
        "Instructions": plan.instructions or "None",
    }


def _yes_or_no(holds: bool) -> str:
    return "Yes" if holds else "No"
