"""Showing people's and models' text.

Streamlit reads nearly every string as Markdown: it fetches images, and alters `__init__`, `--` and `a$b$c`.
So text that we did not write goes through this module. Tables and select boxes are literal already.
"""

import re

import streamlit as st

from apibank.core.records import Dialogue
from apibank.render.dialogue import Notes, transcript_html
from apibank.render.elements import Note, Tone, tag

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit makes arrows, dashes, emoji, icons and links of these even when they are escaped.
_REWRITTEN = re.compile(r"(?<=[-<>~])(?=[-=>])|(?<=:)(?=\S)|(?<=www)(?=\.)|(?<=\w)(?=@)", re.IGNORECASE)
_WORD_JOINER = "\u2060"


def html(*parts: object) -> None:
    """Shows `Markup` as HTML, and anything else as text."""
    st.html(tag("div", *parts))


def text(words: str) -> None:
    st.html(tag("div", words, css="ab-text"))


def muted(*parts: object) -> None:
    st.html(tag("div", *parts, css="ab-text ab-muted"))


def notice(words: str, tone: Tone = "info", label: str = "") -> None:
    st.html(Note(words, tone, label).html())


def transcript(dialogue: Dialogue, *, notes: Notes | None = None, as_written: bool = False) -> None:
    st.html(transcript_html(dialogue, notes=notes, as_written=as_written))


def literal(words: str) -> str:
    """For a label, an option or a toast, where HTML is not possible: one line that Markdown leaves alone."""
    return _PUNCTUATION.sub(r"\\\g<0>", _REWRITTEN.sub(_WORD_JOINER, " ".join(words.split())))
