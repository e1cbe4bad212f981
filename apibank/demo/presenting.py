"""A story or a chat as a whole: its steps, and the labels that say what in it is live."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from apibank.demo.cards import RAN_LIVE, side_by_side, step_html
from apibank.demo.chat import Chat
from apibank.demo.plain_words import moment
from apibank.demo.playback import Playback
from apibank.demo.steps import Step
from apibank.formats.html.elements import badge, tag


def story_steps(
    playback: Playback, run: str | None, beside: Mapping[int, Sequence[Step]], live: str = RAN_LIVE
) -> list[Markup]:
    def html(step: Step) -> Markup:
        return step_html(step, playback.masker, live)

    return [
        side_by_side(html(step), run, [html(each) for each in beside[at]]) if run and at in beside else html(step)
        for at, step in enumerate(playback.steps)
    ]


def story_labels(playback: Playback, run: str | None, *, saved: bool = False) -> Markup:
    setting, writer = playback.setting, "model-written " if playback.dialogue.model_written else "written "
    labels = [badge(f"Words: {writer}gold, not live")]
    if run:
        labels.append(badge(f"Beside it: recorded from the run {run}"))
    if setting.obstacle or setting.world is None:
        return _labels(*labels, badge("Calls: recorded results, not run", "warning"))
    return _labels(*labels, _calls(saved), badge(f"Clock: {moment(setting.world.now)}"))


def chat_labels(chat: Chat, *, saved: bool = False) -> Markup:
    model = chat.endpoint.model
    words = badge(f"Words: recorded from a chat with {model}") if saved else badge(f"Words: live from {model}", "good")
    return _labels(words, _calls(saved), badge(f"Clock: {moment(chat.world.now)}"))


def _calls(saved: bool) -> Markup:
    return badge("Calls: ran in a sandbox when this was saved" if saved else "Calls: run live in your sandbox", "info")


def _labels(*badges: Markup) -> Markup:
    return tag("div", *badges, css="demo-labels")
