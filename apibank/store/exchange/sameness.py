"""Whether a dialogue in a file is one that is here already."""

from collections.abc import Mapping

from apibank.core.briefing import Briefing
from apibank.core.records import Dialogue
from apibank.env.declaring import Toolkit
from apibank.formats.dialogue_files import Incoming, fingerprint
from apibank.formats.openai_chat import same_chat


def is_same(held: Dialogue, incoming: Incoming, briefing: Briefing, toolkits: Mapping[str, Toolkit]) -> bool:
    new = incoming.dialogue
    # Release 0.1.0 gave level 1 to a team's own dialogues that had none.
    if fingerprint(held) in (fingerprint(new), fingerprint(new.replace(level=new.level or 1))):
        return True
    # A chat export adds the system prompt and repairs calls, so a row of ours differs from what it was made of.
    return incoming.is_chat and same_chat(held, new, briefing, toolkits.get(held.toolkit or ""))


def adds_fields(held: Dialogue, new: Dialogue) -> bool:
    """For two that are the same: whether the new one's messages have fields, such as `weight`, that differ."""
    held_fields, new_fields = ([turn.as_written for turn in each.turns if turn.as_written] for each in (held, new))
    return bool(new_fields) and new_fields != held_fields
