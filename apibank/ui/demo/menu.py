"""Choosing a story: from a playlist, or any gold dialogue."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from apibank.core.errors import InputError
from apibank.core.names import one_line
from apibank.core.phrases import plural
from apibank.core.records import level_name
from apibank.demo import catalogue
from apibank.demo.plain_words import LEVELS
from apibank.demo.playlists import EXAMPLES, Entry, Playlist, entries, get_playlist, list_playlists
from apibank.demo.stories import Story, running_time, setting_of
from apibank.render.elements import tag
from apibank.store.database import Database
from apibank.store.datasets import list_datasets
from apibank.store.people import Role
from apibank.store.search import has_levels
from apibank.ui.demo.editing import entry_html, new_playlist_dialog, playlist_editor, story_dialog
from apibank.ui.demo.show import open_story, show_playlist
from apibank.ui.kit import terms
from apibank.ui.kit.actions import button, step_button
from apibank.ui.kit.forms import choice, setting
from apibank.ui.kit.sign_in import may
from apibank.ui.kit.text import html, muted, notice

_COLUMNS = 3


def menu(db: Database, user: str) -> None:
    with st.container(key="demo_menu"):
        listed, searching = st.tabs(["Playlists", "Any gold dialogue"], key="demo_source", on_change="rerun")
        with listed if listed.open else searching:
            (_playlist if listed.open else _search)(db, user)


def _playlist(db: Database, user: str) -> None:
    try:
        playlist = get_playlist(db, st.query_params.get("playlist", EXAMPLES.key))
    except InputError as error:
        notice(str(error), "warning")
        button("Show what there is", partial(show_playlist, EXAMPLES))
        return
    listed, editing = entries(db, playlist), False
    with st.container(horizontal=True, vertical_alignment="center"):
        _chooser(db, playlist)
        _play_all(db, playlist, [each.story for each in listed if not each.obstacle])
        if may(Role.ANNOTATOR):
            if playlist != EXAMPLES:
                editing = st.toggle("Edit", key=f"demo_editing_{playlist.key}")
            if button("New playlist", icon=":material/add:", type="tertiary"):
                new_playlist_dialog(db, user)
    if editing:
        playlist_editor(db, playlist, listed, user)
    else:
        _cards(db, playlist, listed)
    if not listed:
        how = " Add some from the tab Any gold dialogue, or make one from a case on the Failures page."
        muted("This playlist has no stories yet." + how * may(Role.ANNOTATOR))


def _chooser(db: Database, playlist: Playlist) -> None:
    by_key = {each.key: each for each in list_playlists(db)}
    setting(
        "Playlist",
        by_key,
        playlist.key,
        lambda key: show_playlist(by_key.get(key, playlist)),
        key="demo_playlist",
        format_func=lambda key: by_key[key].name,
        label_visibility="collapsed",
        width=230,
    )


def _play_all(db: Database, playlist: Playlist, stories: Sequence[Story]) -> None:
    def play() -> None:
        open_story(db, stories[0], playlist, playing=True)

    step_button("Play all", play, key="demo_play", type="primary", icon=":material/play_arrow:", disabled=not stories)
    minutes = sum(running_time(story, setting_of(db, story.stored)) for story in stories) / 60
    muted(f"About {plural(max(1, round(minutes)), 'minute')}. It needs no model." if stories else "Nothing to play.")


def _cards(db: Database, playlist: Playlist, listed: Sequence[Entry]) -> None:
    for start in range(0, len(listed), _COLUMNS):
        for at, column in zip(range(start, len(listed)), st.columns(_COLUMNS), strict=False):
            entry = listed[at]
            with column.container(border=True, height="stretch", key=f"demo_story_{at}"):
                html(entry_html(entry))
                opening = partial(open_story, db, entry.story, playlist)
                button("Open", opening, about=(entry.key, entry.story.identity), disabled=bool(entry.obstacle))


def _search(db: Database, user: str) -> None:
    muted(terms.GOLD)
    with st.container(horizontal=True, wrap=False):
        names = [each.name for each in list_datasets(db, with_releases=True)]
        dataset = choice("Dataset", names, key="demo_dataset", width=220)
        words = st.text_input(
            "Search",
            key="demo_words",
            type="search",
            live=True,
            placeholder="A word, an API or an id",
            persist_state="session",
        )
        level = None
        if dataset and has_levels(db, dataset):
            level = choice(
                "Level", LEVELS, shown=level_name, placeholder="Any", width=220, key="demo_level", help=terms.LEVEL
            )
    if dataset is None:
        muted("Every dataset is archived. Bring one back, or import one, on the Data page.")
        return
    key = f"demo.page.{dataset}.{level}.{words}"
    page = st.session_state.get(key, 0)
    count, found = catalogue.search_gold(db, dataset, words, level, page)
    _hits(db, found, user)
    if not count:
        muted("No gold dialogue fits. Try fewer words, or another dataset.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        first = page * catalogue.PAGE
        muted(f"{first + 1:,} to {first + len(found):,} of {plural(count, 'gold dialogue')}")
        for name, to in (("Previous", page - 1), ("More", page + 1)):
            turn = partial(st.session_state.update, {key: to})
            step_button(name, turn, key=f"demo_{name}_page", disabled=not 0 <= to * catalogue.PAGE < count)


def _hits(db: Database, found: Sequence[tuple[Story, str]], user: str) -> None:
    for story, opening in found:
        with st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False):
            dialogue = story.stored.dialogue
            is_untitled = one_line(opening).startswith(story.title.rstrip("…"))
            level = f" · {level_name(dialogue.level)}" if dialogue.level else ""
            about = (dialogue.id if is_untitled else story.title) + level
            html(tag("div", opening, css="demo-hit"), tag("div", about, css="ab-muted ab-text"))
            if may(Role.ANNOTATOR) and button("Add to a playlist", about=story.identity, type="tertiary"):
                story_dialog(db, story, user)
            button("Open", partial(open_story, db, story), about=story.identity)
