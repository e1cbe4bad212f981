"""What a writer looks things up in: accounts, tables, the APIs on offer and the history."""

import streamlit as st
from markupsafe import Markup

from apibank.annotate.assisting import Place, accounts, records_of
from apibank.core.phrases import plural
from apibank.core.records import SEARCHER
from apibank.render.dialogue import changes_html
from apibank.render.elements import tag, value_html
from apibank.ui.annotate.call_editor import TEXT
from apibank.ui.annotate.editor import Editor
from apibank.ui.annotate.history import history_html
from apibank.ui.kit import terms
from apibank.ui.kit.surface import button, chip, element, row, select, surface, true_or_false
from apibank.ui.kit.text import html, table_browser

_ACCOUNT = "account"
_OWN_ROWS = "Add or change rows of these tables for this dialogue only, such as an order that the user asks about."


def reference(editor: Editor) -> None:
    place = editor.place
    names = [
        *(["Accounts"] if place and accounts(place.box) else ()),
        *(["Tables"] if place and place.box.table_names() else ()),
    ]
    has_distractors = place and not (place.world.service and editor.briefing.offers_all_tools)
    names += ["Extra tools", "History"] if has_distractors else ["History"]
    for name, tab in zip(names, st.tabs(names, key=f"reference{len(names)}", on_change="rerun"), strict=True):
        if not tab.open:
            continue
        with tab:
            if place is None or name == "History":
                surface(editor, "history", history_html(editor.db, editor.stored, can_restore=True))
            elif name == "Tables":
                surface(editor, name, row(button("Give this dialogue its own rows", "show_rows", title=_OWN_ROWS)))
                _tables(place)
            else:
                surface(editor, name, _account(editor, place) if name == "Accounts" else _distractors(editor, place))


def _account(editor: Editor, place: Place) -> Markup:
    known = {str(account["username"]): account for account in accounts(place.box)}
    given = (call.recorded.arguments.get("username") for call in reversed(place.earlier))
    # Each dialogue starts from another account, so that a dataset is not all about the first.
    default = next((name for name in map(str, given) if name in known), list(known)[editor.stored.key % len(known)])
    username = editor.pad[_ACCOUNT] if editor.pad.get(_ACCOUNT) in known else default
    values = [
        tag("span", tag("span", name, css="ab-muted"), " ", chip(str(known[username][name]), insert=TEXT))
        for name in ("username", "password", "email")
        if name in known[username]
    ]
    records = [
        element("details", tag("summary", f"{table} ({len(rows)})"), value_html(rows), data_key=table)
        for table, rows in records_of(place, username).items()
    ]
    return tag(
        "div",
        row(select(editor, _ACCOUNT, "Account", known.keys(), default), _clock(place), css="gd-one-line"),
        row(*values),
        tag("div", "A made-up user to write as. Click a value to add it to your text.", css="ab-muted"),
        tag("div", *records, css="ab-body"),
        css="gd-stack",
    )


def _clock(place: Place) -> Markup:
    return tag("span", f"Today is {place.world.now:%a %Y-%m-%d, %H:%M}", css="ab-muted gd-no-wrap")


def _tables(place: Place) -> None:
    changing = [call for call in place.earlier if call.execution.changes]
    where = "after the last turn" if place.index == len(place.dialogue.turns) else f"before turn {place.index + 1}"
    html(row(tag("span", f"The tables {where}", css="ab-muted gd-grow"), _clock(place)))
    table_browser(place.box, "write", [change for call in changing for change in call.execution.changes], height=300)
    for call in reversed(changing):
        heading = tag("div", f"Turn {call.turn + 1}, {call.recorded.name}", css="ab-muted")
        html(heading, changes_html(call.execution.changes))


def _distractors(editor: Editor, place: Place) -> Markup:
    chosen, apis = editor.dialogue.distractors, place.box.tools
    implied = editor.dialogue.replace(distractors=()).offered_apis()
    switches = [
        button(
            name,
            "distractor",
            name,
            name not in chosen,
            css="gd-chip",
            aria_pressed=true_or_false(name in chosen),
        )
        for name in sorted({*apis, *chosen})
        if name in chosen or name not in (*implied, SEARCHER)
    ]
    shown = ", ".join(implied) or "the APIs that the dialogue calls"
    if editor.briefing.offers_all_tools and not place.must_search:
        words = "They change nothing here, since this dataset shows a model all tools."
    elif implied or chosen:
        words = f"It now sees {shown}, and {plural(len(chosen), 'extra tool')}."
    else:
        words = "With no call and no extra tool, it sees them all."
    return tag("div", tag("div", terms.EXTRA_TOOLS, " ", words, css="ab-muted"), row(*switches), css="gd-stack")
