"""Audits on the home page. It shows progress and never a running rate."""

from apibank.audit import rating
from apibank.audit.audits import audit_names, get_audit
from apibank.audit.votes import progress_of
from apibank.render.elements import tag
from apibank.store.database import Database
from apibank.ui.audit.choosing import View, audit_link, is_open, report_link
from apibank.ui.audit.screen import meter
from apibank.ui.kit.text import html, muted

_SHOWN = 2


def home_card(db: Database, user: str) -> None:
    audits = [get_audit(db, name) for name in audit_names(db)]
    if not audits:
        muted("Are 94% of generated dialogues usable, as the paper says? Draw a sample, rate it, and get a verdict.")
        audit_link("Set up an audit", View.NEW)
        audit_link("Practise rating", View.PRACTICE)
    to_do = {each.name: rating.workload(db, each, user).to_do for each in audits}
    for current in sorted(audits, key=lambda each: not to_do[each.name])[:_SHOWN]:
        progress = progress_of(db, current)
        said = "In its pilot." if current.piloting else progress.summary()
        html(tag("b", current.name), tag("div", said, css="ab-muted"), meter(progress.decided / progress.items))
        if to_do[current.name] and is_open(View.RATE):
            audit_link(f"Rate: {to_do[current.name]:,} waiting for you", View.RATE, current.name)
        elif current.piloting and is_open(View.DESIGN):
            audit_link("End the pilot", View.DESIGN, current.name)
        elif (progress.tied or progress.skipped) and is_open(View.ADJUDICATE):
            audit_link("Decide tied and skipped items", View.ADJUDICATE, current.name)
        else:
            report_link(current.name, "Open the report")
