"""Playing a story."""

import time
from functools import partial

import streamlit as st
from markupsafe import Markup

from apibank.demo.plain_words import LEVELS
from apibank.demo.saving import story_file, story_labels, story_steps
from apibank.render.elements import Note, tag
from apibank.ui.demo.editing import edit_dialog
from apibank.ui.demo.show import Show, close_story
from apibank.ui.demo.stage import file_button, stage
from apibank.ui.kit.text import literal

_SOONEST_TICK = 0.2
_NO_RUN = "The gold alone"


def player(show: Show) -> None:
    with st.container(key="demo_screen"):
        st.html(_billing(show))
        with stage():
            for step in story_steps(show.playback, show.run, show.beside) or [_opening(show)]:
                st.html(step)
        with st.container(horizontal=True, vertical_alignment="center"):
            _transport(show)
            st.space("stretch")
            _extras(show)
    if show.due is not None:
        st.fragment(_tick, run_every=max(_SOONEST_TICK, show.due - time.monotonic()))(show)


def _tick(show: Show) -> None:
    if show.due is not None and time.monotonic() >= show.due - _SOONEST_TICK:
        show.forward()
        st.rerun()


def _billing(show: Show) -> Markup:
    playback, story = show.playback, show.playback.story
    obstacle = playback.setting.obstacle
    progress = (tag("i", css="demo-past" if at < len(playback.steps) else "") for at in range(len(playback.script)))
    return tag(
        "div",
        tag("div", tag("b", story.title), story.watch if playback.steps else ""),
        story_labels(playback, show.run),
        Note(obstacle, "warning").html() if obstacle else "",
        tag("div", *progress, css="demo-progress"),
        css="demo-billing",
    )


def _opening(show: Show) -> Markup:
    story, level = show.playback.story, show.playback.dialogue.level
    about = [f"Level {level}: {LEVELS[level].lower()}"] if level else []
    if keys := [each.stored.key for each in show.playlist]:
        about.insert(0, f"Story {keys.index(story.stored.key) + 1} of {len(keys)}")
    hint = "" if show.due else "Space or → steps on, ← goes back, and P plays or pauses."
    parts = tag("div", " · ".join(about), css="ab-muted"), tag("b", story.title), tag("p", story.watch)
    return tag("div", *parts, tag("div", hint, css="demo-who"), css="demo-opening")


def _transport(show: Show) -> None:
    playback, playing = show.playback, show.due is not None
    at_start = not playback.steps and show.neighbour(-1) is None
    st.button("Back", key="demo_back", icon=":material/arrow_back:", on_click=show.back, disabled=at_start)
    st.button(
        "Pause" if playing else "Play",
        key="demo_play",
        icon=":material/pause:" if playing else ":material/play_arrow:",
        on_click=partial(show.play, not playing),
        disabled=show.at_end,
        width=90,
    )
    st.button(
        "The end" if show.at_end else "Next story" if playback.finished else "Next",
        key="demo_next",
        type="primary",
        icon=":material/arrow_forward:",
        on_click=show.forward,
        disabled=show.at_end,
        width=125,
    )


def _extras(show: Show) -> None:
    playback = show.playback
    pause, fixed = partial(show.play, False), not playback.editable()
    if st.button("Change a value", icon=":material/edit:", type="tertiary", on_click=pause, disabled=fixed):
        edit_dialog(playback)
    if show.runs:
        st.menu_button(
            "Compare a model",
            [*show.runs, *([""] if show.run else [])],
            format_func=lambda name: literal(name) or _NO_RUN,
            key="demo_run",
            icon=":material/compare:",
            type="tertiary",
            on_click=lambda: show.compare_with(st.session_state.demo_run),
        )
    file_button(partial(story_file, playback, show.run, show.beside), "story.html")
    st.button("Reset", icon=":material/restart_alt:", type="tertiary", on_click=show.reset)
    st.button("All stories", icon=":material/grid_view:", type="tertiary", on_click=close_story)
