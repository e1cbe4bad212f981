"""Telling from words alone what is a secret: in a message before any call has used it, or in a tool's declaration."""

import re
from collections.abc import Iterable, Iterator

from apibank.core.tools import SECRET_WORDS

_CODE = r"(?:verification|reset|recovery|security|auth\w*|login|one[ -]time|sms|2fa|mfa|backup) code|otp|验证码"
_ABROAD = "contraseña|mot de passe|passwort|senha|пароль|密码|パスワード"
_CUES = rf"(?<![a-z])(?:pin (?:number|code)|{SECRET_WORDS}|{_CODE}|pw|(?<=my )pass(?= is\b)|{_ABROAD})(?![a-z])"
_CUE = re.compile(_CUES, re.IGNORECASE)
_SETTLED = re.compile(rf"{_CUES} (?:has been|was) (?:successfully )?(?:changed|updated|modified|reset)", re.IGNORECASE)
_CODE_NAME = re.compile(rf"\b(?:{_CODE})s?$", re.IGNORECASE)
_CODE_DESCRIPTION = re.compile(rf"(?:(?:the|an?) )?(?:[\w'-]+ )?(?:{_CODE})\b", re.IGNORECASE)
_CODE_VALUE = re.compile(r"(?=.*\d)[\w-]{4,}")

# `password='two words'`, `"token": "abc"`, `my password is "abc"`. A call may be cut off before its closing quote.
_IN_QUOTES = r"""\\?(?<!\w)(["'“‘`])([^\s,:].{0,199}?)(?:\\?(?:\1|[”’])|$)"""
_QUOTED = re.compile(rf"""{_CUES}(?:\\?["']?\s?[:=]|'s|\sis|\sto)?\s*{_IN_QUOTES}""", re.IGNORECASE | re.MULTILINE)
_VALUE = r"(?P<value>\d{3} \d{3}\b|[!-~][^\s，。]*+)"
_IS = r"(?:['’]s\b|\s(?:is|was|be|ist|es|est|é)\b|\s?(?:[-=]>|[:：=是→])|\s-\s)"
_WHOLE = r"(?![\w'’-])"
_FILLER = (
    rf"(?:,?\s(?:i['’](?:d|ll)|i|we|you|it|let['’]s|can|will|would|should|please|just|now|still|actually){_WHOLE})"
)
_HEDGE = r"(?:i (?:think|believe|guess|suppose)|probably|perhaps|maybe|um+|uh+|well(?=,))"
_ASIDE = rf"(?:,?\s\(?{_HEDGE}(?:\)|,|\.\.\.|(?=\s))|,(?:\s[a-z'’]+){{2,6}},)"
_USE = rf"(?:,?\s(?:use|try|put|pick|choose|make it|go with){_WHOLE})"
_CHOOSE = rf"(?:{_USE}|,?\s(?:to be|to|as|from|take|want|like|set(?: it)?|with){_WHOLE})"
_WHICH = r"(?:\s(?:that\s)?(?:i|you|we)\s(?:used?|chose|set|picked|want|have|got|received|sent|texted|gave)(?:\sme)?)"
_OF_WHAT = rf"(?:\s(?:for|of|on|to)(?:\s[\w@.'-]+){{1,3}}?|{_WHICH})"
_NEXT_PHRASE = "and|but|then|please|thanks|now|today|yesterday|last|instead|to|for|if|so"
_AFTER_A_PHRASE = rf"\s*$|[，。]|\s(?:{_NEXT_PHRASE})\b"
_PHRASE_ENDS = rf"(?:(?<=[.,;!?])|(?={_AFTER_A_PHRASE}))"
_STATEMENTS = tuple(
    re.compile(each, re.IGNORECASE | re.MULTILINE)
    for each in (
        # "My password for the bank is sunshine", "The password is, I think, maple"
        rf"(?P<cue>{_CUES})(?={_OF_WHAT}??{_ASIDE}?{_FILLER}{{0,3}}{_IS}{{1,2}}+"
        rf"{_ASIDE}{{0,2}}+{_FILLER}{{0,3}}+,?\s*{_VALUE})",
        # "For my password use sunshine", but not "my password to open the app"
        rf"(?P<cue>{_CUES})(?=(?:{_FILLER}|{_CHOOSE}){{0,5}}{_USE}\s{_VALUE})",
        rf"(?P<cue>{_CUES})(?=(?:{_FILLER}{{0,3}}{_CHOOSE}){{1,4}}+\s{_VALUE}{_PHRASE_ENDS})",
        rf"(?P<cue>{_CUES})(?=.{{0,80}}?\b(?:new|old) one{_IS}\s*{_VALUE})",
        rf"(?P<cue>{_CUES})(?=\sfrom\s\S+\sto\s{_VALUE})",
        # "user bo password sunshine", and "with my password sunshine", but not "my password stopped working"
        rf"(?<!\bmy\s)(?<!\bthe\s)(?<!\byour\s)(?<!\ba\s)(?P<cue>{_CUES})(?=\s+{_VALUE})",
        rf"(?<!\ba\s)(?P<cue>{_CUES})(?=\s+{_VALUE}{_PHRASE_ENDS})",
        rf"(?P<cue>{_CUES})(?=(?:{_FILLER}|{_CHOOSE}){{0,6}}+\s(?=\S*\d){_VALUE})",
        # "My username and password are bo and sunshine"
        rf"name\sand\s(?P<cue>{_CUES})(?=(?:\sare|{_IS})\s\S+?(?:,?\sand\s|\s?[,/]\s?){_VALUE})",
        # "Use sunshine as my password", "Sunshine is my password"
        rf"(?:^|(?<=[.,!?]\s)|\b(?:use|set|take|with|want|like|it['’]s)\s){_VALUE}\s"
        rf"(?:(?:as|is|for|that['’]s|that is)\s|\()(?:my|the|a)\s(?:new\s)?(?P<cue>{_CUES})",
    )
)
_PHRASE = re.compile(rf"[a-z]+(?: [a-z]+){{1,11}}?(?=[.,;!?](?!\S)|{_AFTER_A_PHRASE})", re.IGNORECASE | re.MULTILINE)
# "My login is bo / tangerine", "My credentials are bo and tangerine", but not "Log in with Google / Apple"
_LOGIN_DETAILS = r"(?:credentials|(?:log|sign)[ -]?in (?:details|info(?:rmation)?))"
_PAIRS = tuple(
    re.compile(rf"\b{lead}\s*(?P<name>[a-z][\w@.+-]*){between}{_VALUE}{_PHRASE_ENDS}", re.IGNORECASE | re.MULTILINE)
    for lead, between in (
        (rf"(?:(?:login|{_LOGIN_DETAILS}){_OF_WHAT}??(?:\sare|{_IS})|(?:log|sign)(?: me)? ?in as\b)", r"\s?/(?!/)\s?"),
        (rf"{_LOGIN_DETAILS}(?:\sare|{_IS})", r"(?:,|\sand)\s"),
    )
)
# "The code" alone is no cue, since stocks and countries have codes too. Given as a long number, it is a one-time code.
_BARE_CODE = re.compile(rf"\b(?:the|my) code{_WHICH}?{_IS}\s*(?=\d{{3}} ?\d+\b){_VALUE}", re.IGNORECASE)
_ANSWER = re.compile(rf"\bit(?: should| must)?(?:{_IS}| says)\s{_VALUE}{_PHRASE_ENDS}", re.IGNORECASE)
_QUESTION = re.compile(r"(?:why|what|which|where|how|who|do|can)\b.*\?", re.IGNORECASE)
_IDENTIFIER = re.compile(rf"(?<!\band\s)\b(?:user ?name|account|number|id){_IS}\s*{_VALUE}", re.IGNORECASE)
_WORD = re.compile(r"[!-~]+")
_EDGES = """.,;:!?'"`*()[]{}<>“”‘’，。"""
_MIXED = re.compile(r"(?=.*[A-Za-z])(?=.*(?:\d|\w[!#$%&*+^~]\w)).{6,}")
_HARMLESS = re.compile(r".+@.+\.[a-z]{2,}|https?://.*|[\d:.T/-]+(?:am|pm|st|nd|rd|th)?|.*[=(].*", re.IGNORECASE)
_DESCRIBING = frozenset(
    """blocked broken correct expired fine first forgotten great important incorrect invalid locked
    lost missing new old right safe secure slow stolen strong urgent valid weak wrong""".split()  # noqa: SIM905
)
_ORDINARY = _DESCRIBING | frozenset(
    """about actually again ahead already also and any anymore are back because been before but bye
    can can't change changed choose could did didn't does doesn't don't email est expiring for
    forgot from goodbye has have here i'd i'll i'm instead into isn't ist it's its just later let's
    like login make manager must needed never nope not now okay one pick please put required reset
    same set should something sorry still sure take than thank thanks that the then there this
    though today too try use username very want was wasn't what when where which why will with won't
    works would yes yesterday yet you your""".split()  # noqa: SIM905
)
_NO_PART_OF_A_PHRASE = (_ORDINARY - _DESCRIBING) | frozenset(
    """a all an as at be by do he her his i if in is it me my no of off on or our out she so to up
    us we""".split()  # noqa: SIM905
)
_SHORT_ANSWER = 4
_SURE_PHRASE = 4
"""Words. Fewer may describe the password ("wrong since Monday"), or give a name before it."""


def is_cue(word: str) -> bool:
    return bool(_CUE.fullmatch(word))


def is_everyday_word(word: str) -> bool:
    """Any talk about passwords is full of these."""
    return word.lower() in _ORDINARY or is_cue(word)


def mentions_secrets(text: str) -> bool:
    return bool(_CUE.search(text))


def may_ask_for_secrets(text: str) -> bool:
    return mentions_secrets(_SETTLED.sub("", text))


def names_a_code(words: str) -> bool:
    """Such as "Reset code", but not "Country code"."""
    return bool(_CODE_NAME.search(words))


def is_described_code(description: str, value: object) -> bool:
    """A field such as `status` may hold a code at one time, and "success" at another."""
    return bool(_CODE_DESCRIPTION.match(description) and _CODE_VALUE.fullmatch(str(value)))


def words_of(text: str) -> list[str]:
    return [word for word in (each.strip(_EDGES) for each in _WORD.findall(text)) if word]


def stated_identifiers(text: str) -> set[str]:
    """What the text calls something else, as in "my username is bo1234"."""
    return {found["value"].strip(_EDGES) for found in _IDENTIFIER.finditer(text)}


def stated_secrets(text: str, *, from_user: bool) -> Iterator[str]:
    """What the text itself calls a secret. An assistant mostly talks about them, so its values must hold a digit."""
    yield from (found["value"].strip(_EDGES) for found in _BARE_CODE.finditer(text))
    if from_user:
        yield from _paired_secrets(text)
    if not mentions_secrets(text):
        return
    yield from (found[2] for found in _QUOTED.finditer(text))
    for statement in _STATEMENTS:
        for found in statement.finditer(text):
            word = found["value"].strip(_EDGES)
            may_be_words = from_user and not names_a_code(found["cue"])
            is_a_word = may_be_words and word.lower() not in _ORDINARY and len(word) > 2
            if is_a_word or any(map(str.isdigit, word)):
                yield word
            if may_be_words and text[found.end("cue") : found.start("value")].strip():  # After "is" or "use".
                yield from _phrase_at(text, found.start("value"), fewest=2 if is_a_word else _SURE_PHRASE)


def _paired_secrets(text: str) -> Iterator[str]:
    for found in (found for pair in _PAIRS for found in pair.finditer(text)):
        word = found["value"].strip(_EDGES)
        if not {found["name"].lower(), word.lower()} & (_ORDINARY | _NO_PART_OF_A_PHRASE):
            yield word


def _phrase_at(text: str, start: int, *, fewest: int) -> list[str]:
    """A password of several words, if they end their clause and none of them is a word such as "to" or "my"."""
    found = _PHRASE.match(text, start)
    words = found[0].lower().split() if found else []
    is_one = len(words) >= fewest and _NO_PART_OF_A_PHRASE.isdisjoint(words) and words[-1] not in _DESCRIBING
    return [found[0]] if found and is_one and not any(map(is_cue, words)) else []


def likely_secrets(text: str, *, from_user: bool, asked: bool) -> list[str]:
    """What looks like one. `asked` says that the message before spoke of a password. In doubt, a word is hidden."""
    if not (asked or mentions_secrets(text)):
        return []
    words = words_of(text)
    guesses = [word for word in words if _MIXED.fullmatch(word) and not _HARMLESS.fullmatch(word)]
    if from_user and asked and not guesses and not any(stated_secrets(text, from_user=True)):
        guesses += [word for word in _answers(text, words) if word.isdigit() or not _HARMLESS.fullmatch(word)]
    return [word for word in guesses if word.lower() not in _ORDINARY]


def _answers(text: str, words: list[str]) -> list[str]:
    """The last word of a short answer, what a longer one says that "it" is, or one that is all a passphrase."""
    if _phrase_at(text, 0, fewest=_SURE_PHRASE) == [whole := text.strip().rstrip(".!")]:
        return [whole, words[-1]]
    if len(text.split()) > _SHORT_ANSWER or _QUESTION.fullmatch(text):
        return [found["value"].strip(_EDGES) for found in _ANSWER.finditer(text)]
    return (words[:-1] if words and words[-1].lower() in ("please", "thanks") else words)[-1:]


def where_given(word: str, accounts: Iterable[str]) -> str:
    """A pattern for an everyday word where it is given as a secret. To hide every use of it would give it away.

    Its one group holds what leads up to the word.
    """
    word, names = re.escape(word), "|".join(map(re.escape, sorted(accounts))) or "(?!)"
    leads = (
        rf"{_CUES}(?:{_OF_WHAT}{_IS})?(?:{_FILLER}|{_CHOOSE}|{_IS}){{0,6}}\s*(?<![a-z])(?={word}\b(?!{_IS}))",
        rf"""[='"“‘`](?={word}(?:['"”’`](?!\s?[:=])|$))""",
        rf"(?:^|\bit(?:['’]s|\sis)\s|\b(?:{names})(?:,?\sand\s|\s?[,/]\s?|\s))(?={word}(?:[.,!]|$))",
    )
    return rf"({'|'.join(leads)}){word}"
