"""A small dataset in which each kind of decision is a case, as chat rows."""

import json

POLICY = "You work for Ada's Shop.\nNever refund more than 50 euros."


def call(name, **arguments):
    return {"type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}


def row(id, request, *messages):
    return {"id": id, "messages": [{"role": "user", "content": request}, *messages]}


def reply(text, expect, **marks):
    return {"role": "assistant", "content": text, "expect": expect, **marks}


def calling(*calls):
    return {"role": "assistant", "content": None, "tool_calls": list(calls)}


ROWS = [
    row(
        "sum",
        "Work something out for me.",
        reply("Which formula shall I work out?", "ask", asks_for=["formula"]),
        {"role": "user", "content": "2+3"},
        calling(call("Calculator", formula="2+3")),
        {"role": "tool", "content": "5"},
        reply("It is 5.", "answer"),
    ),
    row("both", "What are 1+1 and 2+2?", calling(call("Calculator", formula="1+1"), call("Calculator", formula="2+2"))),
    row("moon", "Fly me to the moon.", reply("Sorry, I cannot book a flight to the moon.", "decline")),
]
RIGHT = {
    "sum#r0": "Which formula do you want me to work out?",
    "sum#0": "[Calculator(formula='2+3')]",
    "sum#r1": "The result is 5.",
    "both#0": "[Calculator(formula='1+1'), Calculator(formula='2+2')]",
    "moon#r0": "I'm sorry, I can't do that.",
}


def write_rows(path, rows):
    path.write_text("".join(json.dumps(each) + "\n" for each in rows))
    return path


def write_answers(path, *repeats):
    """Each repeat is the right answers, but for those that it gives by case."""
    rows = (
        {"case": case, "pred": text, "repeat": number}
        for number, changed in enumerate(repeats)
        for case, text in (RIGHT | changed).items()
    )
    return write_rows(path, rows)
