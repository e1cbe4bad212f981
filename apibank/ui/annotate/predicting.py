"""The blind guess on the Verify page: its form, which is the same whatever the gold does, and how each guess fared."""

from markupsafe import Markup

from apibank.annotate.guessing import case_to_guess, names_in
from apibank.core.errors import InputError
from apibank.core.phrases import listed
from apibank.core.records import Turn
from apibank.core.turns import index_of
from apibank.judge.alternatives import can_be_right
from apibank.judge.decisions import expected_reply
from apibank.judge.judging import judge
from apibank.render.elements import Note, badge, join, tag
from apibank.store.reviews import Guess
from apibank.ui.annotate.notes import with_controls
from apibank.ui.annotate.verifier import GUESSED_API, GUESSED_CALLS, GUESSED_NAMES, GUESSED_TEXT, Verifier
from apibank.ui.kit.surface import button, element, field, group, row, tool, true_or_false

GUESS_ACTIONS = ("guess", "give_up", "add_guessed_call")

_DECISIONS = {
    "": ("Call", "Alt+C"),
    "ask": ("Ask", "Alt+Q"),
    "decline": ("Decline", "Alt+L"),
    "answer": ("Answer", "Alt+W"),
}
_MEANINGS = {
    "decline": "It says that it cannot or may not do this, and calls nothing.",
    "answer": "It answers from what it knows already, and calls nothing.",
}


def guess_card(desk: Verifier, index: int) -> Markup:
    turn_id, reply = desk.dialogue.turns[index].id, desk.guessed_reply
    decisions = [
        button(label, "choose_decision", kind, shortcut=keys, aria_pressed=true_or_false(kind == (reply or "")))
        for kind, (label, keys) in _DECISIONS.items()
    ]
    if reply is None:
        details = _calls(desk, index)
    else:
        details = _question(desk, index) if reply == "ask" else tag("div", _MEANINGS[reply], css="ab-muted")
    problem = Note(str(desk.problem), "bad").html() if desk.problem and desk.last_action in GUESS_ACTIONS else ""
    return group(
        tag("b", f"What does the assistant do in turn {index + 1}?"),
        row(element("span", *decisions, css="gd-segments", role="group", aria_label="Its decision")),
        details,
        problem,
        row(
            button("Check", "guess", turn_id, keys="Enter", css="gd-primary", data_focus="run"),
            button("Add another call", "add_guessed_call", turn_id) if reply is None else "",
            button("I cannot tell", "give_up", turn_id),
        ),
        css="gd-stack gd-card",
        data_key=f"guess {turn_id}",
    )


def guess_note(desk: Verifier, guess: Guess) -> Markup:
    who = "You" if guess.person == desk.user else guess.person
    turn = desk.dialogue.turns[index_of(desk.dialogue, guess.turn)]
    if guess.matched:
        return Note("", "good", f"{who} predicted {_what(turn)}.").html()
    if guess.reply:
        guessed = expected_reply(turn.replace(expect=guess.reply, asks_for=tuple(names_in(guess.text))))
        called = f"Call {listed([call.name for call in turn.calls])}" if turn.calls else ""
        return Note(
            f"{guessed}. The dialogue has: {called or expected_reply(turn)}.", "warning", f"{who} predicted:"
        ).html()
    if not guess.text:
        return Note("", "warning", f"{who} could not tell what to do here.").html()
    try:
        case = case_to_guess(desk.db, desk.stored, guess.turn)
        verdict = judge(case, guess.text)
    except InputError as error:
        return Note(f"{guess.text}\n{error}", "neutral", f"{who} predicted").html()
    note = Note(f"{guess.text}\n{verdict.reason}", "good" if verdict.correct else "warning", f"{who} predicted")
    can_accept = can_be_right(case, guess.text, verdict)
    return with_controls(note, button("This is also right", "also_right", guess.turn, guess.text) if can_accept else "")


def _what(turn: Turn) -> str:
    return "this decision" if not turn.calls else "this call" if len(turn.calls) == 1 else "these calls"


def _calls(desk: Verifier, index: int) -> Markup:
    added = [
        row(tag("code", text, css="ab-raw gd-grow"), tool("close", f"Remove call {at + 1}", "drop_guessed_call", text))
        for at, text in enumerate(desk.pad.get(GUESSED_CALLS, "").splitlines())
    ]
    if form := desk.guess_form(index):
        entry = tag("div", tag("div", form.api.description, css="ab-muted"), form.html(), css="gd-stack")
    else:
        entry = field(desk, GUESSED_TEXT, "Your call", placeholder="Or type it: Name(key='value')")
    return join([*added, _tools(desk, index), entry])


def _question(desk: Verifier, index: int) -> Markup:
    api = desk.tools_on_offer(index).get(desk.pad.get(GUESSED_API, ""))
    asked = names_in(desk.pad.get(GUESSED_NAMES, ""))
    toggles = [
        button(
            path,
            "toggle_name",
            path,
            css="gd-chip",
            title=each.description or None,
            aria_pressed=true_or_false(path in asked),
        )
        for path, each in (api.paths if api else {}).items()
    ]
    hint = "Pick a tool, or type the parameters to ask for: a, b"
    typed = field(desk, GUESSED_NAMES, "Parameters to ask for", placeholder=hint)
    return join([_tools(desk, index), row(badge("Asks for"), *toggles) if toggles else "", typed])


def _tools(desk: Verifier, index: int) -> Markup:
    chips = [
        button(
            name,
            "choose_api",
            "" if chosen else name,
            css="gd-chip",
            title=api.description,
            aria_pressed=true_or_false(chosen),
        )
        for name, api in desk.tools_on_offer(index).items()
        for chosen in [name == desk.pad.get(GUESSED_API)]
    ]
    return row(*chips)
