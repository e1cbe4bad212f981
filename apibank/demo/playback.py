"""One viewer's playing of a gold dialogue. Each call runs when its turn comes, in that viewer's own sandbox."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from apibank.calls.call import Call, format_call
from apibank.demo.cards import words_to_read
from apibank.demo.carrying import Carried
from apibank.demo.plain_words import label
from apibank.demo.steps import Called, Said, Step, run_live
from apibank.demo.stories import Setting, Story
from apibank.errors import InputError
from apibank.evaluation.cases import Case
from apibank.formats.html.elements import Note
from apibank.records import SEARCHER, RecordedCall
from apibank.sandbox.box import Sandbox
from apibank.sandbox.replay import ReplayedCall

# A room has to find its place on the screen before it starts to read.
_WORDS_A_SECOND, _SECONDS_TO_LOOK, _LONGEST_STEP = 4.0, 1.8, 15.0
_SECONDS_AT_THE_END = 2.0
_OUTDATED = Note("These words were written for the values before the change.", "warning")


class Playback:
    def __init__(self, story: Story, setting: Setting) -> None:
        self.story, self.setting, self.dialogue = story, setting, story.stored.dialogue
        self.masker = setting.masker(self.dialogue)
        self.script: list[tuple[int, RecordedCall | None]] = [
            (index, call) for index, turn in enumerate(self.dialogue.turns) for call in turn.calls or [None]
        ]
        """For each step its turn, and its call if it has one."""
        self.edits: dict[int, dict[str, Any]] = {}
        """The presenter's values, by step."""
        self.go_to(0)

    @property
    def finished(self) -> bool:
        return len(self.steps) == len(self.script)

    def go_to(self, count: int) -> None:
        """Shows that many steps, starting again from an untouched world."""
        world = None if self.setting.obstacle else self.setting.world
        self._box = Sandbox(world, self.dialogue.toolkit or "") if world else None
        self._carried = Carried()
        self.steps: list[Step] = []
        for _ in range(min(count, len(self.script))):
            self.advance()

    def advance(self) -> None:
        if self.finished:
            return
        index, recorded = self.script[len(self.steps)]
        turn = self.dialogue.turns[index]
        if recorded:
            step = self._call(index, recorded)
            self.masker.learn_call(step.call, step.result)
            self.masker.learn_fields([change.after for change in step.changes])
            self.steps.append(step)
            return
        if turn.role == "user":
            self._carried.hear(turn.text)
        outdated = turn.role == "assistant" and any(at < len(self.steps) for at in self.edits)
        words = "The right answer here is to use no tool." if turn.role == "api" else turn.text
        self.steps.append(Said(turn.role, words, _OUTDATED if outdated else None))

    def reset(self) -> None:
        self.edits = {}
        self.go_to(0)

    def editable(self) -> dict[int, Called]:
        """The calls on the screen that can be run with other values, by step."""
        return {at: step for at, step in enumerate(self.steps) if isinstance(step, Called) and step.api}

    def edit(self, at: int, values: Mapping[str, Any]) -> None:
        """Runs a call again with these values. What followed it is taken back, to be played with its new result."""
        if at not in self.editable():
            raise InputError("That call does not run here, so it cannot be changed.")
        recorded = self.script[at][1]
        assert recorded is not None
        merged = self.edits.pop(at, {}) | dict(values)
        if changed := {name: value for name, value in merged.items() if value != recorded.arguments.get(name)}:
            self.edits[at] = changed
        self.go_to(at + 1)

    def seconds(self) -> float:
        """How long auto-play stays on the newest step, or on the title."""
        story = self.story
        newest = self.steps[-1] if self.steps else Said("system", f"{story.title} {story.watch}")
        reading = _SECONDS_TO_LOOK + words_to_read(newest, self.masker) / _WORDS_A_SECOND
        return min(_LONGEST_STEP, reading) + _SECONDS_AT_THE_END * self.finished

    def _call(self, index: int, recorded: RecordedCall) -> Called:
        if self._box is None or not recorded.name:
            schema = Case("", self.dialogue, index, None).schemas.get(recorded.name)
            return Called(recorded.call, recorded.text, recorded.result, schema)
        edits = self.edits.get(len(self.steps), {})
        carried, missing = self._carried.apply({k: v for k, v in recorded.arguments.items() if k not in edits})
        changed = carried | edits
        call = Call(recorded.name, recorded.arguments | changed)
        text = format_call(call) if changed else recorded.text
        if missing:
            api, needs = self._box.toolkit.apis.get(call.name), ", ".join(label(name).lower() for name in missing)
            note = Note(f"An earlier step no longer gives what it needs: {needs}.", "warning", "Not run.")
            step = Called(call, text, None, api.schema() if api else None, api, marked=tuple(missing), note=note)
        else:
            step, execution = run_live(self._box, call, text, recorded.result)
            if changed:
                words = "Changed by the presenter." if edits else "It uses the earlier step's new result."
                step = replace(step, marked=tuple(changed), before=recorded.result, note=step.note or Note(words))
            elif step.live and recorded.result and not ReplayedCall(index, recorded, execution).reproduced:
                step = replace(step, note=Note("This is not the result that the dialogue recorded.", "warning"))
        if recorded.name != SEARCHER and any(at <= len(self.steps) for at in self.edits):
            self._carried.compare(recorded.result, step.result)
        return step


def running_time(story: Story, setting: Setting) -> float:
    """In seconds of auto-play."""
    playback = Playback(story, setting)
    total = playback.seconds()
    while not playback.finished:
        playback.advance()
        total += playback.seconds()
    return total
