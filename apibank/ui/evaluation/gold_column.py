"""The gold, and what a reviewer can say about it."""

from markupsafe import Markup

from apibank.db.database import Database
from apibank.evaluation.browsing.cards import gold_card
from apibank.evaluation.browsing.listing import agreement
from apibank.evaluation.browsing.viewing import CaseView
from apibank.formats.html.elements import Note, join, tag
from apibank.gold.comments import open_comments
from apibank.team.roles import Role
from apibank.ui.evaluation.desk import CaseDesk, field_name
from apibank.ui.gold.surface import button, element, field, group, row
from apibank.ui.sign_in import may


def gold_notes(db: Database, view: CaseView) -> list[Note]:
    listed, notes = view.listed, []
    if listed.cannot_run:
        notes.append(Note(f"{listed.cannot_run} It counts against no model.", "warning", "Set aside."))
    elif listed.unanswerable:
        words = f"{listed.reviewer} found that no model could answer it. {listed.flag or ''}"
        notes.append(Note(words, "warning", "Set aside for every run."))
    elif listed.flag and listed.reviewer:
        notes.append(Note(listed.flag, "neutral", f"Flagged, and kept by {listed.reviewer}."))
    elif listed.flag:
        notes.append(Note(f"{listed.flag} It counts until it is set aside.", "warning", "May be unanswerable."))
    if agreed := agreement(db, listed):
        notes.append(Note(f"{' and '.join(agreed.runs)} agree on another call.", "info", "Suspect gold."))
    flags = (each for each in open_comments(db, listed.dialogue) if each.flag and each.turn in (None, listed.turn_id))
    return notes + [Note(flag.text, "info", f"Sent to Verify by {flag.person}:") for flag in flags]


def gold_column(desk: CaseDesk, view: CaseView) -> Markup:
    if not may(Role.ANNOTATOR):
        return gold_card(view)
    form, comment = field_name("doubt", view), field_name("wrong", view)
    if form in desk.pad:
        return gold_card(view) + group(_doubt_form(desk, view, form, comment), css="ab-actions")
    doubt = button("The gold is wrong", "doubt", form, comment)
    return gold_card(view) + group(*_review_buttons(view), doubt, css="ab-actions")


def _review_buttons(view: CaseView) -> list[Markup]:
    def review(label: str, unanswerable: bool, explanation: str) -> Markup:
        return button(label, "review", field_name("review", view), unanswerable, title=explanation)

    listed = view.listed
    if listed.cannot_run:
        return []
    if listed.unanswerable:
        return [review("Count it again", False, "Undo setting it aside.")]
    keep = review("Keep it", False, "Dismiss the flag: a model could answer this.")
    set_aside = review("Set aside", True, "No model could answer this from its input.")
    return [set_aside, keep] if listed.flag and not listed.reviewer else [set_aside]


def _doubt_form(desk: CaseDesk, view: CaseView, form: str, comment: str) -> Markup:
    """The comment outlasts it."""
    link = element("a", "Open the whole dialogue", href=f"verify?dialogue={view.stored.key}")
    send = button("Send to Verify", "flag", form, comment, css="gd-primary")
    return join(
        [
            field(desk, comment, "What is wrong?", lines=3, placeholder="What is wrong?"),
            tag("div", "It heads the Verify queue, and counts until a verifier decides. ", link, css="ab-muted"),
            row(send, button("Cancel", "hide", form, css="gd-quiet", keys="Escape")),
        ]
    )
