"""Setting a chat up, and checking its server before the show."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from apibank.agent.endpoint import Endpoint
from apibank.core.errors import InputError
from apibank.core.records import SEARCHER, Level
from apibank.demo.chat import MAX_STEPS, Chat, ChatSettings
from apibank.demo.plain_words import LEVELS
from apibank.demo.servers import CALLING_NAMES, check_server, name_endpoint, share_endpoint, shared_endpoint
from apibank.env.world import World
from apibank.render.elements import tag
from apibank.store.database import Database
from apibank.store.people import Role, has_accounts
from apibank.store.worlds import load_world, world_names
from apibank.ui.kit.server_fields import endpoint_fields
from apibank.ui.kit.sign_in import may
from apibank.ui.kit.text import html, muted, notice

_LEVELS: tuple[Level, ...] = (1, 2, 3)


def set_up_chat(db: Database, last: Chat | None, user: str) -> Chat | None:
    """The chat to show, once the presenter asks for it. The fields start from the `last` one."""
    shared = shared_endpoint(db)
    if not (shared or may(Role.LEAD)):
        notice("The live chat needs a model, which a lead can share from this page. The stories need none.")
        return None
    server, task = st.columns(2, gap="large")
    try:
        with server:
            st.subheader("The model", anchor=False)
            choose_endpoint = _model_fields(db, last.endpoint if last else shared, user)
            with st.container(horizontal=True):
                starting = st.button("Start a new chat" if last else "Start the chat", type="primary")
                checking = may(Role.LEAD) and st.button("Check the server", icon=":material/network_check:")
                if last and st.button("Back to the chat", type="tertiary"):
                    return last
            if may(Role.LEAD) and has_accounts(db):
                _sharing(db, shared, choose_endpoint, user)
        with task:
            st.subheader("The task", anchor=False)
            world, settings = _task_fields(db, last)
        if not (starting or checking):
            if not shared:
                with server:
                    muted("No model at hand? The stories need none.")
            return None
        endpoint = choose_endpoint()
        if starting:
            return Chat(world, endpoint, settings)
        with server, st.spinner("Asking the model…"):
            for finding in check_server(endpoint):
                st.html(finding.html())
    except InputError as error:
        with server:
            notice(str(error), "bad")
    return None


def _model_fields(db: Database, known: Endpoint | None, user: str) -> Callable[[], Endpoint]:
    """The result raises InputError if what was typed is no endpoint."""
    if known and not may(Role.LEAD):
        html("A lead has shared ", tag("b", known.model), " with the team.")
        return lambda: known
    typed = endpoint_fields(*((known.base_url, known.model) if known else ("", "")))
    return partial(name_endpoint, db, *typed, known, user=user)


def _sharing(db: Database, shared: Endpoint | None, choose: Callable[[], Endpoint], user: str) -> None:
    if shared:
        muted("The team can chat with ", tag("b", shared.model), f" at {shared.base_url}, until a restart.")
    tip = "Everyone who is signed in can then chat with this model, on your key, which they never see."
    with st.container(horizontal=True):
        if st.button("Share with the team", icon=":material/group:", help=tip):
            share_endpoint(db, choose(), user=user)
            st.rerun()
        if shared:
            st.button("Stop sharing", on_click=partial(share_endpoint, db, None, user=user))


def _task_fields(db: Database, last: Chat | None) -> tuple[World, ChatSettings]:
    before = last.settings if last else ChatSettings(toolkit="")
    with st.container(horizontal=True, wrap=False):
        worlds = world_names(db)
        world = load_world(db, st.selectbox("World", worlds, _place(worlds, last and last.world.name)))
        toolkits = list(world.toolkits)
        toolkit = world.toolkit(st.selectbox("Toolkit", toolkits, _place(toolkits, before.toolkit)) or "")
    level = st.radio("Level", _LEVELS, before.level - 1, lambda each: f"Level {each}: {LEVELS[each].lower()}")
    apis = []
    if level == 1:
        names = [api.name for api in toolkit if api.name != SEARCHER]
        chosen = [name for name in before.apis if name in names]
        tip = "A small model does better with only a few."
        apis = st.multiselect("Tools to hand it", names, chosen, placeholder=f"All {len(names)}", help=tip)
    ways = list(CALLING_NAMES)
    calling = st.radio("How it calls", ways, ways.index(before.calling), CALLING_NAMES.__getitem__, horizontal=True)
    limit = st.number_input("Step limit for each message", 1, MAX_STEPS, before.step_limit, width=220)
    return world, ChatSettings(toolkit=toolkit.name, level=level, calling=calling, apis=tuple(apis), step_limit=limit)


def _place(options: list[str], wanted: object) -> int:
    return next((at for at, option in enumerate(options) if option == wanted), 0)
