"""The story that a viewer has open: playing it, and changing a call's values in front of the room."""

from functools import partial
from time import monotonic
from typing import Any
from zlib import crc32

import streamlit as st
from markupsafe import Markup

from apibank.core.records import level_name
from apibank.demo.cards import step_title
from apibank.demo.masking import Masker
from apibank.demo.plain_words import LEVELS, label
from apibank.demo.saving import story_file, story_file_name, story_labels, story_sides
from apibank.demo.stories import Playback
from apibank.render.elements import Note, tag
from apibank.store.people import Role
from apibank.ui.demo.editing import story_dialog
from apibank.ui.demo.show import Show, close_story
from apibank.ui.demo.stage import empty_stage, file_button, stage
from apibank.ui.kit.actions import button, digest, step_button
from apibank.ui.kit.api_form import argument_inputs, is_flat, page_form
from apibank.ui.kit.forms import choice
from apibank.ui.kit.sign_in import may
from apibank.ui.kit.text import literal

_SOONEST_TICK = 0.2
_NO_RUN = "No comparison"


def player(show: Show, user: str) -> None:
    playback = show.playback
    with st.container(key="demo_screen"):
        with st.container(key="demo_top", horizontal=True, vertical_alignment="center", wrap=False):
            st.html(tag("div", tag("b", playback.story.title), css="demo-billing"))
            _story_controls(show, user)
        st.html(_progress(playback))
        if playback.steps:
            stage(story_sides(playback, show.run, show.beside), comparing=bool(show.beside))
        else:
            empty_stage().html(_opening(show))
        st.html(story_labels(playback))
        with st.container(key="demo_controls", horizontal=True, vertical_alignment="center"):
            _transport(show)
            st.space("stretch")
            _step_controls(show)
    if show.due is not None:
        st.fragment(_tick, run_every=max(_SOONEST_TICK, show.due - monotonic()))(show)


def _tick(show: Show) -> None:
    if show.due is not None and monotonic() >= show.due - _SOONEST_TICK:
        show.forward()
        st.rerun()


def _progress(playback: Playback) -> Markup:
    shown, count, obstacle = len(playback.steps), len(playback.script), playback.setting.obstacle
    words = [tag("span", playback.story.watch), tag("span", f"Step {shown} of {count}")] if shown else []
    bar = (tag("i", css="demo-past" if at < shown else "") for at in range(count))
    parts = tag("div", *words, css="demo-watch"), tag("div", *bar, css="demo-progress")
    return tag("div", *parts, Note(obstacle, "warning").html() if obstacle else "", css="demo-about")


def _opening(show: Show) -> Markup:
    story, level = show.playback.story, show.playback.dialogue.level
    place = f"{show.playlist.name} · Story {show.place + 1} of {len(show.stories)}" if show.stories else ""
    hint = "" if show.due else "Space or → steps on, ← goes back, and P plays or pauses."
    parts = tag("div", place, css="ab-muted"), tag("b", story.title), tag("p", story.watch)
    explained = tag("p", f"{level_name(level)}. {LEVELS[level]}", css="ab-muted") if level else ""
    return tag("div", *parts, explained, tag("div", hint, css="demo-who"), css="demo-opening")


def _story_controls(show: Show, user: str) -> None:
    playback = show.playback
    if may(Role.ANNOTATOR) and button("Title and playlist", icon=":material/playlist_add:", type="tertiary"):
        show.play(False)
        story_dialog(show.db, playback.story, user)
    file_button(partial(story_file, playback, show.run, show.beside), story_file_name(playback.story))
    button("All stories", close_story, icon=":material/grid_view:", type="tertiary")


def _transport(show: Show) -> None:
    playback, playing = show.playback, show.due is not None
    at_start = not playback.steps and show.neighbour(-1) is None
    step_button("Back", show.back, key="demo_back", icon=":material/arrow_back:", disabled=at_start)
    step_button(
        "Pause" if playing else "Play",
        partial(show.play, not playing),
        key="demo_play",
        icon=":material/pause:" if playing else ":material/play_arrow:",
        disabled=show.at_end,
        width=90,
    )
    step_button(
        "The end" if show.at_end else "Next story" if playback.finished else "Next",
        show.forward,
        key="demo_next",
        type="primary",
        icon=":material/arrow_forward:",
        disabled=show.at_end,
        width=125,
    )


def _step_controls(show: Show) -> None:
    playback = show.playback
    if button("Change a value", icon=":material/edit:", type="tertiary", disabled=not playback.editable()):
        show.play(False)
        _edit_dialog(playback)
    st.menu_button(
        "Compare a model",
        [*show.runs, *([""] if show.run or not show.runs else [])],
        format_func=lambda name: literal(name) or _NO_RUN,
        key="demo_run",
        icon=":material/compare:",
        type="tertiary",
        disabled=not show.runs,
        help=None if show.runs else "No model has answered this dialogue yet.",
        on_click=lambda: show.compare_with(st.session_state.demo_run),
    )
    button("Reset", show.reset, icon=":material/restart_alt:", type="tertiary")


@st.dialog("Change a value")
def _edit_dialog(playback: Playback) -> None:
    calls = playback.editable()
    names = {at: f"{number}. {step_title(step)}" for number, (at, step) in enumerate(calls.items(), 1)}
    at = choice(
        "In the call", calls, default=max(calls), shown=names.__getitem__, key=digest(playback.story.stored.key, names)
    )
    api, arguments = calls[at].tool, calls[at].call.arguments
    assert api is not None
    key = f"demo_edit_{playback.story.stored.key}_{at}_{crc32(repr(playback.masker.value(arguments)).encode())}"
    form = page_form(api, key, arguments, hides=partial(_holds_secret, playback.masker))
    with st.form(key, border=False, enter_to_submit=is_flat(form)):
        argument_inputs(form, caption=label)
        if st.form_submit_button("Run it again", type="primary"):
            entered = form.read()
            changed = (name for name in arguments | entered if entered.get(name) != arguments.get(name))
            playback.edit(at, {name: entered.get(name) for name in changed})
            st.rerun()


def _holds_secret(masker: Masker, name: str, value: Any) -> bool:
    """A secret never goes to the browser, not even hidden."""
    return masker.is_secret(name) or bool(masker.value(value) != value)
