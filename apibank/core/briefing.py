"""What a dataset tells and offers a model in every dialogue: a system prompt, and perhaps all of its tools."""

import hashlib
from collections.abc import Iterable

from apibank.core.errors import InputError
from apibank.core.records import SEARCHER, Dialogue, Record, Turn

MAX_PROMPT = 200_000
"""Characters."""

_SYSTEM_TURN = "dataset-system-prompt"


class Briefing(Record):
    system_prompt: str = ""
    offers_all_tools: bool = False

    def summary(self) -> str:
        prompt = f"System prompt {prompt_hash(self.system_prompt)}" if self.system_prompt else "No system prompt"
        return f"{prompt}; " + ("all tools." if self.offers_all_tools else "only the gold's tools.")

    def prompt_for(self, dialogue: Dialogue) -> str:
        """Empty for a dialogue that opens with a system turn, which takes its place."""
        return "" if dialogue.turns and dialogue.turns[0].role == "system" else self.system_prompt

    def offering(self, dialogue: Dialogue, toolkit: Iterable[str]) -> Dialogue:
        """With the tools that a model is shown, of those in its toolkit. At levels 2 and 3 it still has to search.

        So that a question or a refusal is never tested with no tool in sight, such a dialogue offers all.
        """
        only_replies = not dialogue.offered_apis() and any(turn.expect for turn in dialogue.turns)
        if dialogue.toolkit is None or dialogue.level in (2, 3) or not (self.offers_all_tools or only_replies):
            return dialogue
        return dialogue.replace(distractors=tuple(sorted({*dialogue.distractors, *set(toolkit) - {SEARCHER}})))

    def prompting(self, dialogue: Dialogue) -> Dialogue:
        """With the system prompt as its first turn, so that the index of every other turn may be one higher."""
        if not (prompt := self.prompt_for(dialogue)):
            return dialogue
        return dialogue.replace(turns=(Turn(id=_SYSTEM_TURN, role="system", text=prompt), *dialogue.turns))


AS_RELEASED = Briefing()
"""What commands give a new dataset, unless they are told otherwise."""
ALL_TOOLS = Briefing(offers_all_tools=True)
"""What pages give one."""


def prompt_hash(text: str) -> str:
    """Short, for people to tell two versions of a prompt apart."""
    return hashlib.sha256(text.encode()).hexdigest()[:6]


def checked_prompt(text: str, source: str) -> str:
    """A system prompt that a person gave, unchanged."""
    if not text.strip():
        raise InputError(f"{source} is empty. It should hold the system prompt, as plain text.")
    if len(text) > MAX_PROMPT:
        raise InputError(f"{source} has {len(text):,} characters, and a system prompt may have {MAX_PROMPT:,}.")
    return text
