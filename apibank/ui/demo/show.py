"""The story that this viewer has open, and where its buttons lead."""

import time
from dataclasses import dataclass, field

import streamlit as st

from apibank.core.errors import InputError
from apibank.demo import stories
from apibank.demo.playback import Playback
from apibank.demo.run_steps import runs_of, steps_beside
from apibank.demo.steps import Step
from apibank.demo.stories import Story
from apibank.store.database import Database
from apibank.store.runs import Run
from apibank.ui.kit.text import notice

_SHOW = "demo.show"


@dataclass
class Show:
    db: Database
    playback: Playback
    playlist: list[Story]
    """Empty if the story is not on it."""
    runs: dict[str, Run]
    run: str | None = None
    beside: dict[int, list[Step]] = field(default_factory=dict)
    due: float | None = None
    """When auto-play moves on. None while it is paused."""

    def neighbour(self, offset: int) -> Story | None:
        keys = [story.stored.key for story in self.playlist]
        at = keys.index(self.playback.story.stored.key) + offset if keys else -1
        return self.playlist[at] if 0 <= at < len(keys) else None

    @property
    def at_end(self) -> bool:
        return self.playback.finished and self.neighbour(1) is None

    def forward(self) -> None:
        if not self.playback.finished:
            self.playback.advance()
        elif following := self.neighbour(1):
            open_story(self.db, following, playing=self.due is not None, run=self.run)
        self.play(self.due is not None and not self.at_end)

    def back(self) -> None:
        self.play(False)
        if self.playback.steps:
            self.playback.go_to(len(self.playback.steps) - 1)
        elif previous := self.neighbour(-1):
            playback = open_story(self.db, previous, run=self.run).playback
            playback.go_to(len(playback.script))

    def play(self, playing: bool) -> None:
        self.due = None
        if playing:
            twice_as_much = len(self.playback.steps) - 1 in self.beside
            self.due = time.monotonic() + self.playback.seconds() * (1 + twice_as_much)

    def reset(self) -> None:
        self.play(False)
        self.playback.reset()

    def compare_with(self, run: str | None) -> None:
        self.run = run if run in self.runs else None
        self.beside = steps_beside(self.db, self.runs[self.run], self.playback) if self.run else {}


def open_story(db: Database, story: Story, *, playing: bool = False, run: str | None = None) -> Show:
    stored, playlist = story.stored, stories.playlist(db)
    listed = any(each.stored.key == stored.key for each in playlist)
    playback = Playback(story, stories.setting_of(db, stored))
    show = Show(db, playback, playlist if listed else [], {each.name: each for each in runs_of(db, stored)})
    show.compare_with(run)
    show.play(playing)
    st.session_state[_SHOW] = show
    st.query_params.update(dataset=stored.dataset, story=stored.dialogue.id)
    return show


def close_story() -> None:
    for name in ("dataset", "story"):
        st.query_params.pop(name, None)


def current_show(db: Database) -> Show | None:
    """The story in the address, so that a link or a reload opens it."""
    dataset, wanted = st.query_params.get("dataset", ""), st.query_params.get("story")
    show: Show | None = st.session_state.get(_SHOW)
    if wanted is None:
        return None
    if show and (show.playback.story.stored.dataset, show.playback.dialogue.id) == (dataset, wanted):
        return show
    try:
        return open_story(db, stories.story_of(db, dataset, wanted))
    except InputError as error:
        notice(str(error), "warning")
        close_story()
        return None
