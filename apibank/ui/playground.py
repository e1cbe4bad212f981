"""The parts of the APIs page."""

from collections.abc import Mapping
from functools import partial

import streamlit as st
from markupsafe import Markup

from apibank.core.calls.call import Call
from apibank.core.calls.parsing import parse_calls
from apibank.core.errors import InputError
from apibank.core.phrases import plural
from apibank.core.records import Dialogue
from apibank.core.tools import Tool
from apibank.env.declaring import Toolkit
from apibank.env.environment import Execution
from apibank.env.finding import find_in_world
from apibank.env.replay import environment_for
from apibank.env.services.answers import misfit
from apibank.env.services.live import call_live
from apibank.env.suggestions import values_from_results
from apibank.env.world import World
from apibank.render.dialogue import call_html, changes_html
from apibank.render.elements import Note, badge, table_html, tag
from apibank.store.database import Database
from apibank.store.examples import example_calls
from apibank.store.people import Role
from apibank.ui.kit.actions import action, button
from apibank.ui.kit.address import Address
from apibank.ui.kit.api_form import argument_inputs, is_flat, page_form
from apibank.ui.kit.forms import Form
from apibank.ui.kit.sign_in import may
from apibank.ui.kit.text import ASK_TO_SEND, html, literal, muted, notice, table_browser

_MAX_HITS = 12
_MAX_SHOWN = 20
_QUERY, _SEARCHED_FROM = "apis.search", "apis.searched from"
_RESULTS = {
    "sandbox": "Results appear here, with what each call changed. You work on your own copy of the tables.",
    "service": "Results appear here. Calls go to the live service, and one that may change something asks first.",
    "writer": "These tools have no service, so a call is only checked. In a dialogue, its writer types the result.",
}
_FITS = Note("In a dialogue, its writer types the result.", "good", "The call fits the tool.")


class Session:
    """The calls that one viewer has tried: in a sandbox of their own, or on a live service."""

    def __init__(self, world: World, toolkit: str, examples: Mapping[str, Call] | None = None) -> None:
        self.world, self.toolkit, self.examples = world, toolkit, examples or {}
        self.reset()

    def reset(self) -> None:
        self.box = environment_for(Dialogue(id="trial", toolkit=self.toolkit), self.world)
        self.calls: list[tuple[Call, Execution]] = []
        self.waiting: tuple[Call, ...] = ()
        """They may change the live service, and have not been sent."""

    def run(self, *calls: Call) -> None:
        self.waiting, tools = (), self.box.tools
        if self.world.results_from != "service":
            self.calls += [(call, self.box.execute(call)) for call in calls]
        elif any(not (misfit(tools, call) or tools[call.name].read_only) for call in calls):
            self.waiting = calls
        else:
            self.calls += [(call, call_live(self.world, call)) for call in calls]

    def send(self) -> None:
        calls, self.waiting = self.waiting, ()
        self.calls += [(call, call_live(self.world, call, confirmed=True)) for call in calls]


def session(db: Database, world: World, toolkit: str) -> Session:
    key = f"playground.{world.name}.{toolkit}"
    if key not in st.session_state or st.session_state[key].world is not world:
        st.session_state[key] = Session(world, toolkit, example_calls(db, world, toolkit))
    own: Session = st.session_state[key]
    return own


def choose_api(address: Address, world: World, toolkit: Toolkit) -> Tool:
    """The one in the address. A new search chooses its best hit, in whichever toolkit that is."""
    hint, searched = "What should it do?", partial(_open_best_hit, address, world)
    query = st.text_input("Search", placeholder=hint, type="search", live=True, key=_QUERY, on_change=searched).strip()
    if not query or st.session_state.get(_SEARCHED_FROM) not in world.toolkits:
        st.session_state[_SEARCHED_FROM] = toolkit.name
    hits = find_in_world(world, query, toolkit.name)[:_MAX_HITS] if query else []
    if query and not hits:
        muted("No API fits that. Here are all of them.")
    listed = {api.name: api for api in hits or toolkit}
    name = address.get("api") or next(each for each in (*listed, *toolkit.tools) if each in toolkit.tools)
    if name not in toolkit.tools:
        raise address.dead("API", name, f" in the tool set {toolkit.name}")
    listed = listed if name in listed else {name: toolkit.tools[name], **listed}
    address.set(api=name)
    address.publish()
    with st.container(height=480, border=False):
        names, bound = list(listed), address.bound("api", name)
        captions = [
            literal(api.description if each in toolkit.tools else f"In the {api.toolkit} tool set. {api.description}")
            for each, api in listed.items()
        ]
        bound["on_change"] = lambda: _open(address, toolkit, st.session_state[bound["key"]])
        st.radio("API", names, names.index(name), literal, captions=captions, label_visibility="collapsed", **bound)
    return toolkit.tools[name]


def _open_best_hit(address: Address, world: World) -> None:
    """From the toolkit in which the search began, since half a word may have led to another."""
    query, toolkit = st.session_state[_QUERY], world.toolkit(st.session_state[_SEARCHED_FROM])
    if hits := find_in_world(world, query, toolkit.name):
        _open(address, toolkit, hits[0].name)
    else:
        address.go(api=None, toolkit=toolkit.name)


def _open(address: Address, toolkit: Toolkit, name: str) -> None:
    """With no toolkit in the address, the page takes the one that has the API."""
    address.go(api=name, toolkit=toolkit.name if name in toolkit.tools else None)


def tables(own: Session) -> None:
    changes = [change for _, execution in own.calls for change in execution.changes]
    table_browser(own.box, f"apis.{len(changes)}", changes, height=480)


def effect(tool: Tool) -> Markup:
    """Of a real tool."""
    return badge("only reads") if tool.read_only else badge("may change something", "warning")


def describe(api: Tool, world: World) -> None:
    badges = [effect(api) if world.service else badge("only reads" if api.read_only else "changes the tables"), " "]
    badges += [badge("needs a sign-in token", "info")] if api.needs_token else []
    html(tag("h3", api.name, " ", tag("small", *badges), css="ab-api-title"), api.description)


def reference(api: Tool) -> None:
    takes = [
        (
            "Takes" if each.required else "May take",
            tag("span", name, css="ab-raw gd-no-wrap"),
            each.type,
            each.description,
        )
        for name, each in api.inputs.items()
    ]
    gives = [
        ("Gives", tag("span", name, css="ab-raw gd-no-wrap"), *each.values()) for name, each in api.outputs.items()
    ]
    html(table_html(("", "Name", "Type", "Meaning"), takes + gives))


def call_form(own: Session, api: Tool) -> None:
    if own.world.results_from == "service" and not may(Role.ANNOTATOR):
        notice("These calls reach a live service, so only an annotator or a lead can run them.")
        return
    offers = values_from_results(own.box, api, [(call.name, execution) for call, execution in own.calls])
    tokens = {name: offers[name][0] for name, each in api.inputs.items() if each.role == "token" and name in offers}
    key = f"try.{own.world.name}.{''.join(tokens.values())}"  # A new token makes a new form, which starts with it.
    example = own.examples.get(api.name)
    form = page_form(api, key, (example.arguments if example else {}) | tokens)
    with st.form("try", enter_to_submit=is_flat(form)), st.container(gap="xsmall"):
        argument_inputs(form, offers=offers)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.form_submit_button("Run", type="primary", on_click=action(lambda: own.run(Call(api.name, form.read()))))
            if example and example.arguments:
                st.caption("Filled in from a dialogue.")
    with Form("typed call") as typing:
        pattern = f"{api.name}({', '.join(f'{name}=…' for name in api.inputs)})"
        typed = st.text_input("Or type a call", placeholder=pattern, **typing.field("call"))
        typing.submit("Run typed call", partial(_run_typed, own, typed), empties=False)


def _run_typed(own: Session, typed: str) -> None:
    calls = parse_calls(typed, known=own.box.tools)
    if not calls:
        raise InputError("That is not a call. Write it as Name(key='value').")
    own.run(*calls)


def history(own: Session) -> None:
    if own.waiting:
        _question(own)
    if not own.calls:
        muted("" if own.waiting else _RESULTS[own.world.results_from])
        return
    is_sandbox = own.world.results_from == "sandbox"
    with st.container(horizontal=True, vertical_alignment="center"):
        muted(f"{plural(len(own.calls), 'call')}, latest first")
        button("Reset" if is_sandbox else "Clear the list", own.reset, icon=":material/restart_alt:", type="tertiary")
    for call, execution in own.calls[: -_MAX_SHOWN - 1 : -1]:
        result = execution.known_result
        rest = changes_html(execution.changes) if result else _FITS.html()
        html(tag("div", call_html(call, result), rest, css="ab-body"))


def _question(own: Session) -> None:
    html(ASK_TO_SEND.html())
    html(tag("div", *map(call_html, own.waiting), css="ab-body"))
    with st.container(horizontal=True):
        button("Send it", own.send, about=repr(own.waiting), now=lambda: repr(own.waiting), type="primary")
        button("Do not send", own.run, type="tertiary")
