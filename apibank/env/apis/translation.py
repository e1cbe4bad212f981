"""Translation, from a phrase book."""

from typing import Annotated

from pydantic import AfterValidator

from apibank.core.text.words import same_name, words
from apibank.env.apis.toolkits import everyday, found
from apibank.env.declaring import returns
from apibank.env.kinds import Name
from apibank.env.sandbox import Sandbox
from apibank.env.tables import Row

_AUTO = "auto"
_LANGUAGES = {
    "arabic": "ar",
    "chinese": "zh-cn",
    "czech": "cs",
    "danish": "da",
    "dutch": "nl",
    "english": "en",
    "finnish": "fi",
    "french": "fr",
    "german": "de",
    "greek": "el",
    "hebrew": "he",
    "hindi": "hi",
    "indonesian": "id",
    "italian": "it",
    "japanese": "ja",
    "korean": "ko",
    "norwegian": "no",
    "polish": "pl",
    "portuguese": "pt",
    "russian": "ru",
    "spanish": "es",
    "swahili": "sw",
    "swedish": "sv",
    "thai": "th",
    "turkish": "tr",
    "ukrainian": "uk",
    "vietnamese": "vi",
    "zh": "zh-cn",
    "mandarin": "zh-cn",
}


def _language_code(language: str) -> str:
    """'French', 'fr' and 'french/fr' are all `fr`."""
    given, parts = language.strip().lower(), words(language)
    if given in (_AUTO, "zh-tw", *_LANGUAGES.values()):
        return given
    code = next((_LANGUAGES[word] for word in parts if word in _LANGUAGES), None)
    if code is None:
        raise ValueError(f"must be a language's English name or its code, not {language[:40]!r}")
    return "zh-tw" if code == "zh-cn" and "traditional" in parts else code


Language = Annotated[str, AfterValidator(_language_code)]


class Phrase(Row, table="phrases"):
    src: str
    src_lang: str
    tgt_lang: str
    translation: str

    def reversed(self) -> "Phrase":
        return Phrase(src=self.translation, src_lang=self.tgt_lang, tgt_lang=self.src_lang, translation=self.src)


@everyday.query
def translate(
    box: Sandbox,
    src: Annotated[Name, "The text to translate."],
    src_lang: Annotated[Language, "Its language, by name or code. Detected if left out."] = _AUTO,
    tgt_lang: Annotated[Language, "The language to translate into. English if left out."] = "en",
) -> Annotated[str, returns(translated_text="The translation.")]:
    """Translate text into another language."""
    candidates = (
        phrase.translation
        for phrase in (*box[Phrase], *(phrase.reversed() for phrase in box[Phrase]))
        if phrase.tgt_lang == tgt_lang and same_name(phrase.src, src)
        if _AUTO in (src_lang, phrase.src_lang) or src_lang == phrase.src_lang
    )
    return found(next(candidates, None), f"The phrase book has no translation of {src[:80]!r} into {tgt_lang}.")
