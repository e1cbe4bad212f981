"""Pictures, recordings and music. Nothing is fetched or played: the answers are in tables."""

from typing import Annotated

from apibank.env.apis.toolkits import everyday, found
from apibank.env.declaring import returns
from apibank.env.environment import ApiError, Fault
from apibank.env.kinds import Name, Text
from apibank.env.sandbox import Sandbox
from apibank.env.tables import Row


class Image(Row, table="images"):
    url: str
    caption: str


class Recording(Row, table="recordings"):
    url: str
    transcript: str


class PlayedTrack(Row, table="played_tracks"):
    music_name: str
    time: str


def _check_ending(url: str, *endings: str) -> None:
    if not url.lower().endswith(endings):
        raise ApiError(f"url must end in {' or '.join(endings)}.", Fault.INVALID_ARGUMENT)


@everyday.query
def image_caption(
    box: Sandbox, url: Annotated[Text, "The address of a .jpg, .jpeg or .png image."]
) -> Annotated[str, returns(caption="What the image shows.")]:
    """Describe in words what an image shows."""
    _check_ending(url, ".jpg", ".jpeg", ".png")
    return found(box[Image].first(lambda image: image.url == url), f"There is no image at {url}.").caption


@everyday.query
def speech_recognition(
    box: Sandbox, url: Annotated[Text, "The address of a .wav recording."]
) -> Annotated[str, returns(transcript="What is said.")]:
    """Transcribe the speech in an audio recording."""
    _check_ending(url, ".wav")
    return found(box[Recording].first(lambda row: row.url == url), f"There is no recording at {url}.").transcript


@everyday.api
def play_music(
    box: Sandbox, music_name: Annotated[Name, "The title of the song or piece."]
) -> Annotated[str, returns(status="The link that starts the player.")]:
    """Play a song or a piece of music."""
    box[PlayedTrack].add(PlayedTrack(music_name=music_name, time=str(box.now)))
    return f"music://{music_name.lower()}"
