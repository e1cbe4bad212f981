"""The left side of the Verify page: the dialogue as replayed, with comments and predictions."""

from functools import partial

from markupsafe import Markup

from apibank.annotate import guessing
from apibank.annotate.guessing import case_to_guess
from apibank.core.errors import InputError
from apibank.core.records import Turn
from apibank.core.turns import index_of
from apibank.judge.alternatives import can_be_right
from apibank.judge.judging import judge
from apibank.render.dialogue import preface_html, result_html
from apibank.render.elements import Note, badge, tag
from apibank.store.reviews import Comment, Guess
from apibank.ui.annotate.notes import turn_notes, turn_with_tools, with_controls
from apibank.ui.annotate.verifier import COMMENT, GUESSED_API, GUESSED_TEXT, Verifier
from apibank.ui.kit.findings import finding_note
from apibank.ui.kit.surface import button, element, field, group, row, surface, tool

GUESS_ACTIONS = ("guess", "give_up")


def replayed_dialogue(desk: Verifier) -> None:
    dialogue, hidden = desk.dialogue, desk.hidden_from
    by_turn = turn_notes(desk, lambda finding: finding_note(finding).html(), partial(_comment_controls, desk))
    for call in desk.checked.subject.replayed:
        if not call.identical:
            now = result_html(call.execution.result, call.recorded.name)
            by_turn[call.turn].append(tag("details", tag("summary", "What it gives now"), now, css="gd-changes"))
        elif call.execution.fault:
            by_turn[call.turn].append(
                Note("Check that it is meant, and that the reply says so.", "info", "An error is the gold here.").html()
            )
    for guess in guessing.guesses(desk.db, desk.stored):
        by_turn[index_of(dialogue, guess.turn)].append(_guess_note(desk, guess))
    turns = [_turn(desk, turn, index, by_turn[index]) for index, turn in enumerate(dialogue.turns[:hidden])]
    last = by_turn[None] if hidden is None else [_prediction(desk, hidden)]
    whole = element("div", preface_html(dialogue), *turns, *last, css="ab-transcript gd-turns", data_stops=True)
    surface(desk, desk.carrier, whole)


def _turn(desk: Verifier, turn: Turn, index: int, below: list[Markup]) -> Markup:
    name = COMMENT + turn.id
    if name in desk.pad:
        box = field(desk, name, f"Your comment on turn {index + 1}", lines=1)
        post = button("Post", "comment", turn.id, keys="Enter", css="gd-strong")
        cancel = button("Cancel", "hide", name, f"turn.{turn.id}", keys="Escape", css="gd-quiet")
        below = [*below, group(box, post, cancel, css="gd-row gd-one-line", data_key=name)]
    comment = tool("add_comment", f"Comment on turn {index + 1}", "show", name, keys="Enter")
    return turn_with_tools(turn, index, below, [comment], css="gd-commentable")


def _comment_controls(desk: Verifier, comment: Comment) -> Markup:
    return button("Withdraw", "resolve", comment.key) if comment.person == desk.user and not comment.flag else Markup()


def _guess_note(desk: Verifier, guess: Guess) -> Markup:
    who = "You" if guess.person == desk.user else guess.person
    if guess.matched:
        return Note("", "good", f"{who} predicted this call.").html()
    if not guess.text:
        return Note("", "warning", f"{who} could not tell what to call here.").html()
    try:
        case = case_to_guess(desk.db, desk.stored, guess.turn)
        verdict = judge(case, guess.text)
    except InputError as error:
        return Note(f"{guess.text}\n{error}", "neutral", f"{who} predicted").html()
    note = Note(f"{guess.text}\n{verdict.reason}", "good" if verdict.correct else "warning", f"{who} predicted")
    can_accept = can_be_right(case, verdict)
    return with_controls(note, button("This is also right", "also_right", guess.turn, guess.text) if can_accept else "")


def _prediction(desk: Verifier, index: int) -> Markup:
    turn_id, place = desk.dialogue.turns[index].id, desk.place(index)
    form = place and desk.guess_form(place)
    names = place.in_reach() if place else desk.dialogue.offered_apis()
    choices = [
        button(name, "choose_api", "" if chosen else name, css="gd-chip", aria_pressed="true" if chosen else "false")
        if place
        else badge(name)
        for name in names
        for chosen in [name == desk.pad.get(GUESSED_API)]
    ]
    typed = field(desk, GUESSED_TEXT, "Your call", placeholder="Or type it: Name(key='value')")
    problem = Note(str(desk.problem), "bad").html() if desk.problem and desk.last_action in GUESS_ACTIONS else ""
    return group(
        tag("b", f"What is called in turn {index + 1}?"),
        row(*choices),
        tag("div", tag("div", form.api.description, css="ab-muted"), form.html(), css="gd-stack") if form else typed,
        problem,
        row(
            button("Check", "guess", turn_id, keys="Enter", css="gd-primary", data_focus="run"),
            button("I cannot tell", "give_up", turn_id),
        ),
        css="gd-stack gd-card",
        data_key=f"guess {turn_id}",
    )
