"""The live chat."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from apibank.core.errors import InputError
from apibank.demo import suggestions
from apibank.demo.cards import said_html, step_html
from apibank.demo.chat import Arriving, Chat
from apibank.demo.plain_words import LEVELS
from apibank.demo.saving import chat_file, chat_labels, save_draft
from apibank.demo.servers import check_endpoint
from apibank.render.elements import join, tag
from apibank.store.database import Database
from apibank.store.examples import openings
from apibank.store.people import Role
from apibank.ui.demo.setup import set_up_chat
from apibank.ui.demo.stage import file_button, stage
from apibank.ui.kit.actions import action
from apibank.ui.kit.sign_in import may
from apibank.ui.kit.text import literal, notice

_CHAT, _SETTING_UP, _SAVED = "demo.chat", "demo.setting_up", "demo.saved"
_MAX_MESSAGE = 4000


def live_chat(db: Database, user: str) -> None:
    chat = _current_chat(db, user)
    if chat is None or st.session_state.get(_SETTING_UP):
        if chosen := set_up_chat(db, chat, user):
            st.session_state.update({_CHAT: chosen, _SETTING_UP: False})
            st.rerun()
        return
    level = chat.settings.level
    with st.container(key="demo_screen"):
        st.html(
            tag("div", tag("div", tag("b", f"Level {level}"), LEVELS[level]), chat_labels(chat), css="demo-billing")
        )
        with stage():
            _conversation(db, chat)
            reply = st.empty() if chat.steps_left else None
        st.chat_input(
            "Ask for something",
            key="demo_message",
            max_chars=_MAX_MESSAGE,
            on_submit=lambda: chat.say(st.session_state.demo_message),
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            _controls(db, chat, user)
    if reply is not None:  # Last, so that the buttons work meanwhile: pressing one breaks the request off.
        _paint(reply, Arriving("", calling=False))
        chat.take_step(partial(_paint, reply))
        st.rerun()


def _current_chat(db: Database, user: str) -> Chat | None:
    chat: Chat | None = st.session_state.get(_CHAT)
    try:
        if chat:
            check_endpoint(db, chat.endpoint, user=user)
    except InputError as error:
        notice(str(error), "warning")
        del st.session_state[_CHAT]
        return None
    return chat


def _conversation(db: Database, chat: Chat) -> None:
    for step in chat.steps:
        st.html(step_html(step, chat.masker))
    if chat.halt:
        st.html(chat.halt.html())
    if not chat.steps:
        st.html(tag("div", tag("b", "What shall it do?"), css="demo-opening demo-low"))
        for number, words in enumerate(openings(db, chat.world.name, chat.settings.toolkit, chat.settings.level)):
            label = literal(chat.masker.text(words))
            st.button(label, key=f"demo_say_{number}", width="stretch", wrap=True, on_click=partial(chat.say, words))


def _paint(reply: DeltaGenerator, arriving: Arriving) -> None:
    doing = "Preparing a call…" if arriving.calling else "…" if arriving.words else "Thinking…"
    reply.html(said_html("assistant", join([arriving.words, tag("span", doing, css="demo-waiting")])))


def _controls(db: Database, chat: Chat, user: str) -> None:
    if chat.steps_left:
        st.button("Stop", icon=":material/stop:", on_click=chat.stop)
    elif chat.halt:
        st.button("Try again" if chat.halt.tone == "bad" else "Go on", type="primary", on_click=chat.resume)
    if logins := suggestions.logins(chat.world, chat.settings.toolkit):
        st.menu_button(
            "Give a login",
            list(logins),
            format_func=literal,
            key="demo_login",
            icon=":material/key:",
            type="tertiary",
            on_click=lambda: chat.say(logins[st.session_state.demo_login]),
        )
    st.space("stretch")
    saved, key = st.session_state.get(_SAVED, (None, None))
    unready = not chat.steps or bool(chat.steps_left)
    if saved is chat.dialogue:
        st.page_link(
            "pages/write.py",
            label="Open the draft (unmasked)",
            icon=":material/edit_note:",
            query_params={"dialogue": str(key)},
        )
    elif may(Role.ANNOTATOR):
        save = action(partial(_save, db, chat, user), "Saved as a draft. Write shows its passwords unmasked.")
        st.button("Save as draft", icon=":material/edit_note:", type="tertiary", on_click=save, disabled=unready)
    file_button(partial(chat_file, chat), "chat.html", disabled=unready)
    st.button("Reset", icon=":material/restart_alt:", type="tertiary", on_click=chat.reset)
    st.button("Set up", icon=":material/tune:", type="tertiary", on_click=partial(_set_up_again, chat))


def _save(db: Database, chat: Chat, user: str) -> None:
    st.session_state[_SAVED] = chat.dialogue, save_draft(db, chat, user=user).key


def _set_up_again(chat: Chat) -> None:
    chat.stop()
    st.session_state[_SETTING_UP] = True
