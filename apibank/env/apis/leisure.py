"""Films, and posts on a social network."""

from typing import Annotated

from pydantic import Field

from apibank.core.text.words import same_name
from apibank.core.tools import Compare
from apibank.env.apis.toolkits import found, planning
from apibank.env.apis.workplace import Person
from apibank.env.declaring import returns
from apibank.env.kinds import Kind, Name
from apibank.env.sandbox import Sandbox
from apibank.env.tables import Row


class Movie(Row, table="movies"):
    genre: str
    title: str


class Viewer(Row, table="viewers"):
    name: str
    preferences: tuple[str, ...]
    watched: tuple[str, ...]


class Post(Row, table="posts"):
    post_id: int
    user_id: int
    like_count: int


def _viewer(box: Sandbox, name: str) -> Viewer:
    return found(box[Viewer].first(lambda viewer: same_name(viewer.name, name)), f"No viewer is named {name!r}.")


@planning.query
def user_movie_preferences(
    box: Sandbox, user_name: Person
) -> Annotated[dict[str, tuple[str, ...]], returns(preferences="Their favourite genres.")]:
    """Find out which movie genres a person likes."""
    return {"preferences": _viewer(box, user_name).preferences}


@planning.query
def user_watched_movies(
    box: Sandbox, user_name: Person
) -> Annotated[tuple[str, ...], returns(watched_movies="Their titles.")]:
    """List the movies that a person has already watched."""
    return _viewer(box, user_name).watched


@planning.query
def movie_recommendations(
    box: Sandbox,
    preferences: Annotated[list[Name], Field(min_length=1), Kind(Compare.NORMALISED), "Genres, the favourite first."],
) -> Annotated[dict[str, list[str]], returns(recommended_movies="Titles, genre by genre.")]:
    """Recommend movies of given genres."""
    titles = []
    for genre in preferences:
        of_genre = [movie.title for movie in box[Movie] if same_name(movie.genre, genre)]
        titles += found(of_genre, f"No movies of the genre {genre!r} are known.")
    return {"recommended_movies": list(dict.fromkeys(titles))}


@planning.query
def user_posts(
    box: Sandbox, user_id: Annotated[int, Kind(role="id"), "The user's number on the network."]
) -> Annotated[dict[str, list[int]], returns(post_ids="The ids of their posts.")]:
    """List what a user has posted on the social network."""
    post_ids = [post.post_id for post in box[Post] if post.user_id == user_id]
    return {"post_ids": found(post_ids, f"The user {user_id} has no posts.")}


@planning.query
def like_count(
    box: Sandbox, post_id: Annotated[int, Kind(role="id"), "The post's id."]
) -> Annotated[dict[str, int], returns(like_count="How many people liked it.")]:
    """Count the likes of a post on the social network."""
    post = found(box[Post].first(lambda post: post.post_id == post_id), f"No post has the id {post_id}.")
    return {"like_count": post.like_count}
