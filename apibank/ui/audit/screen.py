"""The screen for judging one dialogue, shared by rating, revising, adjudicating and practice."""

from collections import defaultdict
from collections.abc import Sequence

from markupsafe import Markup

from apibank.audit import rating
from apibank.audit.audits import Audit
from apibank.audit.report_html import rubric_html
from apibank.audit.rubric import MAX_NOTE, OTHER, Judgement, Rubric
from apibank.audit.votes import Item, Kind, Vote
from apibank.core.phrases import in_utc
from apibank.core.records import Dialogue, Finding, level_name
from apibank.render.dialogue import around_turns, offered_html, turns_to_judge
from apibank.render.elements import Note, badge, tag
from apibank.store.database import Database
from apibank.ui.audit.desk import NOTE, REASON, TURN, JudgingDesk, Seen
from apibank.ui.kit import terms
from apibank.ui.kit.actions import digest
from apibank.ui.kit.deck import WAIT, Screen, save
from apibank.ui.kit.findings import finding_note
from apibank.ui.kit.surface import checkbox, element, field, row

_METER = Markup('<div class="ab-meter"><i style="width:{:.1%}"></i></div>')
_POINTING = Markup(
    '<div class="ab-muted ab-pointing">Point to the turn at fault with <kbd>J</kbd> and <kbd>K</kbd>, or tick it.</div>'
)
_QUESTION = tag(
    "div",
    tag("b", "Is this dialogue usable?"),
    tag("div", "It is, unless it has one of these faults. Tick any that you see.", css="ab-muted"),
)
_BLANK = Judgement(usable=True)
# Ticks with which `Rubric.objection` will refuse a verdict.
_A_FATAL_TICK = "[data-fatal]:checked"
_ONLY_BLEMISHES = f'.ab-reasons:has(:checked):not(:has({_A_FATAL_TICK}, [name="{REASON}{OTHER}"]:checked))'


def meter(share: float) -> Markup:
    return _METER.format(share)


def aside(words: str) -> Markup:
    return tag("div", words, css="ab-text ab-muted")


def item_reading(db: Database, audit: Audit, item: Item, pointed: tuple[int, ...] | None = None) -> Markup:
    dialogue, findings = rating.view(db, audit, item)
    title, label = f"Item {item.number} of {audit.size:,}", "Pilot: does not count" if audit.piloting else ""
    return reading(title, dialogue, audit.design.rubric, findings, label, audit.design.dataset, pointed)


def item_screen(seen: Seen, dialogue: Markup, *beside: object) -> Screen:
    """What is ticked and typed belongs to this item, in this version."""
    name = str(seen.item.key)
    return Screen(name, layout(name, dialogue, *beside), seen.as_version(), digest(seen.as_version()))


def layout(name: str, dialogue: Markup, *beside: object) -> Markup:
    return element("div", dialogue, tag("div", *beside, css="gd-stack"), css="ab-judging", data_key=name)


def reading(
    title: str,
    dialogue: Dialogue,
    rubric: Rubric,
    findings: Sequence[Finding] = (),
    label: str = "",
    dataset: str = "",
    pointed: tuple[int, ...] | None = None,
) -> Markup:
    """The dialogue, with each call as written and its schema folded under it.

    `pointed` are the turns that are ticked as being at fault. With None, they have no boxes.
    """
    notes: dict[int | None, list[Note]] = defaultdict(list)
    for finding in findings:
        notes[finding.turn].append(finding_note(finding, f"Automatic {finding.severity}:"))
    level = terms.term(badge(level_name(dialogue.level)), terms.LEVEL) if dialogue.level else ""
    source = tag("span", f"from {dataset}", css="ab-muted") if dataset else ""
    head = tag("div", tag("b", title), source, level, badge(label, "warning") if label else "", css="ab-item-head")
    guide = tag("details", tag("summary", "What each fault means, with examples"), rubric_html(rubric))
    turns = turns_to_judge(dialogue, notes)
    if pointed is not None:
        turns = [_pointable(number, turn, number in pointed) for number, turn in enumerate(turns, 1)]
    conversation = around_turns(dialogue, turns, notes)
    return element(
        "div", head, conversation, offered_html(dialogue.schemas), guide, css="ab-reading", data_scrolls=True
    )


def _pointable(number: int, turn: Markup, ticked: bool) -> Markup:
    words = f"Turn {number} is at fault"
    box = checkbox(f"{TURN}{number}", ticked=ticked, title=words, aria_label=words, data_held=True, data_walked=True)
    return tag("div", turn, box, css="ab-pointable")


def verdict_form(
    rubric: Rubric, action: str, start: Judgement | None = None, goes: str = WAIT, *, pointing: bool = True
) -> Markup:
    """One key gives the verdict and submits, by the desk's `on_<action>(usable)`."""
    # Unusable with nothing ticked is stored as Other. As a tick, that would stay on when the verdict is changed.
    ticked = () if start is None or (not start.usable and start.reasons == (OTHER,)) else start.reasons
    boxes = (
        checkbox(
            REASON + key,
            element("kbd", place if place < 10 else "", aria_hidden="true"),
            tag("span", label),
            ticked=key in ticked,
            title=hint,
            aria_keyshortcuts=place if place < 10 else None,
            data_fatal=key in rubric.fatal,
            data_held=True,
        )
        for place, (key, label, hint) in enumerate(_choices(rubric), 1)
    )
    usable = save("Usable", action, True, goes=goes, unless=_A_FATAL_TICK, shortcut="Y", css="gd-primary")
    unusable = save("Unusable", action, False, goes=goes, unless=_ONLY_BLEMISHES, shortcut="N", css="gd-primary")
    return (
        _QUESTION + tag("div", *boxes, css="ab-reasons") + _POINTING * pointing + row(usable, unusable, css="ab-halves")
    )


def note_box(desk: JudgingDesk, start: Judgement | None) -> Markup:
    note, hint = (start or _BLANK).note, "Note (optional). Esc leaves this box."
    return field(desk, NOTE, "Note", default=note, lines=2, maxlength=MAX_NOTE, placeholder=hint, data_held=True)


def described(rubric: Rubric, entry: Vote) -> str:
    why = rubric.faults_in_words(entry.reasons, entry.turns)
    return entry.word.lower() + (f" ({why})" if why else "") + (", not counted" if entry.kind is Kind.SURPLUS else "")


def history_html(rubric: Rubric, said: Sequence[Vote], restoring: str | None) -> Markup:
    """Latest first. The desk's `on_<restoring>(vote)`, if there is one, brings an earlier verdict back."""

    def line(entry: Vote) -> Markup:
        source = [f"by {entry.rater}"] if entry.kind is Kind.RULING else ["by sheet"] * bool(entry.imported_by)
        note = f"\n“{entry.note}”" if entry.note else ""
        words = f"{', '.join([in_utc(entry.created_at), *source, entry.state])}: {described(rubric, entry)}{note}"
        is_past = entry.state != "current" and entry.kind is not Kind.SKIP
        back = save("Bring back", restoring, entry.key, goes=WAIT, css="gd-chip") if is_past and restoring else ""
        return row(tag("div", aside(words), css="gd-grow"), back, css="gd-one-line")

    return tag("div", tag("b", "History"), *map(line, reversed(said))) if said else Markup()


def _choices(rubric: Rubric) -> list[tuple[str, object, str]]:
    """Each reason's key, label and tooltip."""
    choices: list[tuple[str, object, str]] = []
    for reason in rubric.reasons:
        parts = {"Applies when": reason.applies_when, "Example": reason.example, "Only a blemish": reason.blemish}
        hint = "\n\n".join(f"{title}: {words}" for title, words in parts.items() if words)
        harmless = Markup() if reason.fatal else tag("span", " (still usable)", css="ab-muted")
        choices.append((reason.key, reason.label + harmless, hint))
    return [*choices, (OTHER, "Other", "Any other fault. Say what in the note.")]
