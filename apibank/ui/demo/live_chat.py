"""The live chat on the screen: its conversation and its controls."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from apibank.core.calls.call import format_call
from apibank.core.errors import InputError
from apibank.core.records import Result, level_name
from apibank.demo.cards import Called, said_html, step_html
from apibank.demo.chat import Arriving, Chat, logins
from apibank.demo.plain_words import LEVELS
from apibank.demo.saving import chat_file, chat_file_name, chat_labels, save_draft
from apibank.demo.servers import (
    check_endpoint,
)
from apibank.demo.sides import arrange
from apibank.formats.chat import result_value
from apibank.formats.typed_results import typed_text
from apibank.render.elements import Note, join, tag
from apibank.store.database import Database
from apibank.store.examples import openings
from apibank.store.people import Role
from apibank.store.services import earlier_results
from apibank.store.worlds import load_world
from apibank.ui.demo.chat_setup import set_up_chat
from apibank.ui.demo.stage import empty_stage, file_button, stage
from apibank.ui.kit.actions import button
from apibank.ui.kit.forms import Form
from apibank.ui.kit.sign_in import may
from apibank.ui.kit.text import ASK_TO_SEND, literal, notice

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
    title = [tag("b", level_name(level)), LEVELS[level]] if chat.has_levels else [tag("b", "Live chat")]
    with st.container(key="demo_screen"):
        st.html(tag("div", *title, css="demo-billing"))
        reply = _conversation(db, chat)
        st.html(chat_labels(chat))
        st.chat_input(
            "Ask for something",
            key="demo_message",
            max_chars=_MAX_MESSAGE,
            on_submit=lambda: chat.say(st.session_state.demo_message),
        )
        with st.container(key="demo_controls", horizontal=True, vertical_alignment="center"):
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
        if chat and chat.real_tools and load_world(db, chat.world.name).digest != chat.world.digest:
            raise InputError(f"A lead has changed the tools of {chat.world.name}. Start a new chat.")
    except InputError as error:
        notice(str(error), "warning")
        del st.session_state[_CHAT]
        return None
    return chat


def _conversation(db: Database, chat: Chat) -> DeltaGenerator | None:
    """Returns the place for a reply, if one is due."""
    if not chat.steps:
        _suggestions(db, chat)
        return None
    talk, tools = stage(arrange(chat.steps, chat.masker), asking=chat.question is not None)
    for note in filter(None, [chat.warning, chat.halt]):
        talk.html(note.html())
    with tools:
        _question(db, chat)
    return talk.empty() if chat.steps_left and not chat.question else None


def _suggestions(db: Database, chat: Chat) -> None:
    # One element, or some would stay on the screen until the first reply has ended.
    with empty_stage(), st.container(key="demo_suggestions"):
        st.html(tag("div", tag("b", "What shall it do?"), css="demo-opening demo-low"))
        for number, words in enumerate(openings(db, chat.world.name, chat.settings.toolkit, chat.settings.level)):
            button(literal(chat.masker.text(words)), partial(chat.say, words), about=number, width="stretch", wrap=True)


def _question(db: Database, chat: Chat) -> None:
    call, real = chat.question, chat.real_tools
    if call is None or real is None:
        return
    if real.typed:
        note = Note("These tools have no service, so you give the result.", "info", "What comes back?")
    else:
        note = ASK_TO_SEND
    st.html(step_html(Called(call, format_call(call), None, note=note), chat.masker))
    about = real.asked
    with Form("result", about=about) as form:
        if real.typed:
            earlier = [
                each.result for each in earlier_results(db, chat.world.name, call) if each.arguments == call.arguments
            ]
            start = form.first("result", lambda: next(map(_as_typed, filter(None, earlier)), ""))
            text = st.text_area("Its result", start, placeholder="JSON, or plain words", **form.field("result"))
        with st.container(horizontal=True):
            if real.typed:
                form.submit("Give this result", partial(real.allow, text), enter=False, type="primary")
            else:
                button("Send it", real.allow, about=about, now=lambda: real.asked, type="primary")
            button("Refuse the call" if real.typed else "Do not send", real.refuse, about=about, now=lambda: real.asked)


def _as_typed(result: Result) -> str:
    """One field holds it, so an error is written as `{"error": ...}`."""
    return typed_text(Result(output=result_value(result)))


def _paint(reply: DeltaGenerator, arriving: Arriving) -> None:
    doing = "Preparing a call…" if arriving.calling else "…" if arriving.words else "Thinking…"
    reply.html(
        said_html("assistant", join([arriving.words, tag("span", arriving.waiting or doing, css="demo-waiting")]))
    )


def _controls(db: Database, chat: Chat, user: str) -> None:
    if chat.halt and not chat.steps_left:
        button("Try again" if chat.halt.tone == "bad" else "Go on", chat.resume, type="primary", width=90)
    else:
        button("Stop", chat.stop, icon=":material/stop:", disabled=not chat.steps_left, width=90)
    if messages := logins(chat.world, chat.settings.toolkit):
        st.menu_button(
            "Give a login",
            list(messages),
            format_func=literal,
            key="demo_login",
            icon=":material/key:",
            type="tertiary",
            on_click=lambda: chat.say(messages[st.session_state.demo_login]),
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
        save, done = partial(_save, db, chat, user), "Saved as a draft. Write shows its passwords unmasked."
        button("Save as draft", save, done=done, icon=":material/edit_note:", type="tertiary", disabled=unready)
    file_button(partial(chat_file, chat), chat_file_name(chat), disabled=unready)
    button("Reset", chat.reset, icon=":material/restart_alt:", type="tertiary")
    button("Set up", partial(_set_up_again, chat), icon=":material/tune:", type="tertiary")


def _save(db: Database, chat: Chat, user: str) -> None:
    st.session_state[_SAVED] = chat.dialogue, save_draft(db, chat, user=user).key


def _set_up_again(chat: Chat) -> None:
    chat.stop()
    st.session_state[_SETTING_UP] = True
