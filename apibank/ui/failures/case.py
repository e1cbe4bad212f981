"""One case: the conversation, and the gold and the runs' answers in columns."""

from collections.abc import Sequence
from urllib.parse import urlencode

from markupsafe import Markup

from apibank.core import phrases
from apibank.core.calls.call import format_call
from apibank.core.phrases import plural
from apibank.core.records import level_name
from apibank.core.turns import MANY_TURNS
from apibank.failures.cards import Shown, answer_card, briefing_html, gold_card, sequence_table
from apibank.failures.case_view import Answer, CaseView, Judged, judge_text
from apibank.render.dialogue import transcript_html
from apibank.render.elements import Note, badge, join, tag
from apibank.store.causes import MAX_CAUSE, former_tags
from apibank.store.database import Database
from apibank.store.datasets import get_dataset, is_benchmark
from apibank.store.derived.listing import StoredAnswer, agreement
from apibank.store.people import Role
from apibank.store.reviews import open_comments
from apibank.store.runs import Run
from apibank.ui.failures.blame import blame_html
from apibank.ui.failures.desk import ANOTHER_CAUSE, CaseDesk, field_name
from apibank.ui.kit.address import failures_link
from apibank.ui.kit.deck import save
from apibank.ui.kit.sign_in import may
from apibank.ui.kit.surface import button, cancel, element, field, group, row, select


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
        notes.append(Note(f"{phrases.listed(agreed.runs)} agree on another call.", "info", "Suspect gold."))
    flags = (each for each in open_comments(db, listed.dialogue) if each.flag and each.turn in (None, listed.turn_id))
    return notes + [Note(flag.text, "info", f"Sent to Verify by {flag.person}:") for flag in flags]


def gold_column(desk: CaseDesk, view: CaseView) -> Markup:
    if not _may_change_gold(desk, view):
        return gold_card(view)
    form, comment = field_name("doubt", view), field_name("wrong", view)
    if form in desk.pad:
        return gold_card(view) + group(_doubt_form(desk, view, form, comment), css="ab-actions")
    doubt = button("The gold is wrong", "doubt", form, comment)
    return gold_card(view) + group(*_review_buttons(view), doubt, css="ab-actions")


def _may_change_gold(desk: CaseDesk, view: CaseView) -> bool:
    return may(Role.ANNOTATOR) and not get_dataset(desk.db, view.stored.dataset).is_release


def _review_buttons(view: CaseView) -> list[Markup]:
    def review(label: str, unanswerable: bool, explanation: str) -> Markup:
        return save(label, "review", unanswerable, title=explanation)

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
    send = save("Send to Verify", "flag", form, comment, css="gd-primary")
    return join(
        [
            field(desk, comment, "What is wrong?", lines=3, placeholder="What is wrong?"),
            tag("div", "It heads the Verify queue, and counts until a verifier decides. ", link, css="ab-muted"),
            row(send, cancel(form)),
        ]
    )


def shown_answer(desk: CaseDesk, view: CaseView, answer: Answer) -> Shown:
    """The run's own, or the edit of it that is open."""
    edited = desk.pad.get(field_name("edit", view, answer.run))
    if edited is None:
        return Shown(answer.run.name, answer.judged, answer.stored, answer.run.agent == view.listed.task, answer.run)
    return Shown(f"Edited: {answer.run.name}", judge_text(view.case, edited, by_paper=is_benchmark(answer.run.dataset)))


def answer_column(desk: CaseDesk, view: CaseView, answer: Answer, shown: Shown, causes: Sequence[str]) -> Markup:
    card, judged = answer_card(view, shown), shown.judged
    if judged is None or answer.stored is None:
        return card
    edit, accept = (field_name(kind, view, answer.run) for kind in ("edit", "accept"))
    inputs = Markup()
    if edit in desk.pad:
        inputs = field(desk, edit, "The call to judge", lines=3, title="The run and its score stay as they are.")
        buttons = [button("Close", "hide", edit, css="gd-quiet", keys="Escape")]
    else:
        buttons = [button("Try a change", "show", edit, _to_edit(view, judged), css="gd-quiet")]
        if answer.fails and not view.listed.set_aside:
            card += blame_html(desk.db, answer.run, view.listed)
            inputs = _tag_inputs(desk, view, answer.run, answer.stored, causes)
            buttons.append(_story_link(view, answer.run, answer.stored))
    if view.can_accept(judged) and _may_change_gold(desk, view):
        if accept in desk.pad:
            return card + group(_confirmation(accept, judged.text), css="ab-actions")
        buttons.append(button("This is also right", "show", accept, css="gd-quiet"))
    return card + group(inputs, row(*buttons), css="ab-actions")


def _story_link(view: CaseView, run: Run, stored: StoredAnswer) -> Markup:
    where = {"dataset": run.dataset, "story": view.stored.dialogue.id, "run": run.name, "turn": view.listed.turn_id}
    address = urlencode(where | ({"repeat": str(stored.repeat)} if stored.repeat else {}))
    return element("a", "Show as a story", css="ab-muted", href=f"demo?{address}", title="On the Demo page.")


def _tag_inputs(desk: CaseDesk, view: CaseView, run: Run, stored: StoredAnswer, causes: Sequence[str]) -> Markup:
    """Each saves as it changes."""
    if not may(Role.ANNOTATOR):
        return tag("div", ": ".join(filter(None, (stored.cause, stored.comment))), css="ab-text ab-muted")
    cause, another, comment = (field_name(kind, view, run) for kind in ("cause", "another", "comment"))
    if another in desk.pad:
        typed = field(desk, another, f"New cause for {run.name}", placeholder="New cause", maxlength=MAX_CAUSE)
        add = save("Save", "add_cause", another, stored.cause or "", css="gd-primary", keys="Enter")
        chooser = group(typed, row(add, cancel(another)))
    else:
        options = {"": "No cause" if stored.cause else "Cause"} | {each: each for each in (*causes, ANOTHER_CAUSE)}
        author = stored.cause_by and f"Chosen by {stored.cause_by}"
        chooser = select(
            desk, cause, f"Cause for {run.name}", options, stored.cause or "", data_saves=True, title=author
        )
    if desk.pad.get(comment, "").strip() != stored.comment:  # What is typed only adds its spaces to what is stored.
        desk.pad.pop(comment, None)
    box = field(
        desk, comment, f"Comment for {run.name}", default=stored.comment, placeholder="Comment", data_saves=True
    )
    return _earlier_tags(desk.db, view, run, stored) + chooser + box


def _earlier_tags(db: Database, view: CaseView, run: Run, stored: StoredAnswer) -> Markup:
    name, now = field_name("earlier", view, run), {"cause": stored.cause or "", "comment": stored.comment}
    lines = [
        row(
            tag("div", f"{each.field.capitalize()} by {each.person}: {each.text}", css="ab-text ab-muted gd-grow"),
            save("Bring back", "restore", name, key, now[each.field], css="gd-chip"),
            css="gd-one-line",
        )
        for key, each in former_tags(db, run, view.listed).items()
    ]
    return tag("details", tag("summary", f"Replaced ({len(lines)})", css="ab-muted"), *lines) if lines else Markup()


def _confirmation(name: str, text: str) -> Markup:
    words = "This call joins the gold as an alternative, under your name. Every run is scored again."
    accept = save("Accept for every run", "accept", name, text, css="gd-primary")
    return join([tag("div", words, css="ab-muted"), row(accept, button("Cancel", "hide", name, css="gd-quiet"))])


def _to_edit(view: CaseView, judged: Judged) -> str:
    """The call alone, without the prose and reasoning around it."""
    call = judged.verdict and judged.verdict.call
    return format_call(call) if call and not (view.aligned or view.listed.task) else judged.text


def case_html(desk: CaseDesk, view: CaseView, causes: Sequence[str]) -> Markup:
    shown = [shown_answer(desk, view, answer) for answer in view.answers]
    answers = (answer_column(desk, view, *each, causes) for each in zip(view.answers, shown, strict=True))
    columns = (tag("div", each, css="ab-column") for each in (gold_column(desk, view), *answers))
    notes = tag("div", *map(Note.html, gold_notes(desk.db, view)), css="ab-case-notes")
    beside = tag("div", notes, sequence_table(view, shown) or "", tag("div", *columns, css="ab-columns"))
    layout = f"ab-case ab-case-of-{len(shown)}"
    return element("div", _conversation(view), beside, css=layout, data_key=view.listed.place)


def _conversation(view: CaseView) -> Markup:
    dialogue, listed = view.stored.dialogue, view.listed
    link = failures_link(listed.id, [answer.run for answer in view.answers], case=listed.id)
    level = badge(level_name(listed.level)) if listed.level else ""
    task = badge("Whole task", "info") if listed.task else ""
    start = max(0, view.case.turn_index - MANY_TURNS) if may(Role.ANNOTATOR) else 0  # A viewer cannot open Data.
    whole = element("a", "Open the whole dialogue", href=f"data?dialogue={view.stored.key}")
    earlier = tag("div", f"The model also saw {plural(start, 'earlier turn')}. ", whole, css="ab-muted")
    latest = transcript_html(dialogue, start=start, stop=view.case.turn_index)
    turns = tag("div", briefing_html(view), earlier if start else "", latest)
    return tag(
        "div",
        tag("div", tag("b", link), " ", level, " ", task, css="ab-case-name"),
        tag("div", turns, css="ab-conversation"),
    )
