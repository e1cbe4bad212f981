"""Reference works and web search, all answered from tables."""

from collections import Counter
from math import log
from typing import Annotated, Any

from apibank.core.text.words import same_content, same_name, words
from apibank.env.apis.toolkits import everyday, found
from apibank.env.declaring import returns
from apibank.env.kinds import FreeText, MonthDay, Name, Text
from apibank.env.sandbox import Sandbox
from apibank.env.tables import Row

# The official gold records this sentence as an ordinary answer.
_NO_ANSWER = "The question is too difficult to answer."


class Article(Row, table="articles"):
    keyword: str
    url: str
    summary: str


class Word(Row, table="words"):
    keyword: str
    meanings: tuple[dict[str, Any], ...]


class HistoricEvent(Row, table="historic_events"):
    day: str
    title: str
    date: str
    description: str


class WebPage(Row, table="web_pages"):
    title: str
    url: str
    abstract: str


class DocumentAnswer(Row, table="document_answers"):
    url: str
    question: str
    answer: str


@everyday.query
def wiki(
    box: Sandbox, keyword: Annotated[Name, "The article's subject."]
) -> Annotated[dict[str, Any], returns(results="The article's url and summary.")]:
    """Look a subject up in Wikipedia, the encyclopedia."""
    article = box[Article].first(lambda article: same_name(article.keyword, keyword))
    return found(article, f"There is no article on {keyword!r}.").model_dump(exclude={"keyword"})


@everyday.query
def dictionary(
    box: Sandbox, keyword: Annotated[Name, "The word."]
) -> Annotated[tuple[dict[str, Any], ...], returns(results="For each part of speech, its definitions.")]:
    """Look up the meaning of an English word."""
    word = box[Word].first(lambda word: same_name(word.keyword, keyword))
    return found(word, f"{keyword!r} is not in the dictionary.").meanings


@everyday.query
def query_history_today(
    box: Sandbox, date: Annotated[MonthDay, "The day of the year."]
) -> Annotated[list[str], returns(history="Each event's title, date and description.")]:
    """List what happened in history on a given day of the year."""
    events = found(box[HistoricEvent].where(lambda event: event.day == date), f"No events are known for {date}.")
    return [f"Title: {event.title}, Date: {event.date}, Description: {event.description}" for event in events]


@everyday.query
def document_q_a(
    box: Sandbox,
    url: Annotated[Text, "The address of a .txt document."],
    question: Annotated[FreeText, "What to ask about it."],
) -> Annotated[str, returns(answer="The answer.")]:
    """Answer a question about a text document on the web."""
    answers = found(box[DocumentAnswer].where(lambda row: row.url == url), f"There is no document at {url}.")
    return next((row.answer for row in answers if same_content(row.question, question)), _NO_ANSWER)


@everyday.query
def search_engine(
    box: Sandbox, keyword: Annotated[FreeText, "What to search for."]
) -> Annotated[list[WebPage], returns(results="The two best pages: title, url and abstract.")]:
    """Search the web for pages about something."""
    pages = list(box[WebPage])
    scores = _bm25(words(keyword), [Counter(words(f"{page.title} {page.abstract}")) for page in pages])
    ranked = sorted(zip(scores, pages, strict=True), key=lambda pair: -pair[0])
    return [page for score, page in ranked[:2] if score > 0]


def _bm25(query: list[str], documents: list[Counter[str]], k1: float = 1.5, b: float = 0.75) -> list[float]:
    """Okapi BM25, with the inverse document frequency that never goes negative."""
    lengths = [document.total() for document in documents]
    scores = [0.0] * len(documents)
    for word in dict.fromkeys(query):
        holders = [at for at, document in enumerate(documents) if word in document]
        rarity = log(1 + (len(documents) - len(holders) + 0.5) / (len(holders) + 0.5))
        for at in holders:
            times, relative_length = documents[at][word], lengths[at] * len(lengths) / sum(lengths)
            scores[at] += rarity * times * (k1 + 1) / (times + k1 * (1 - b + b * relative_length))
    return scores
