"""Between text as people write it and the words that hyperedges bind."""

import re
from collections.abc import Iterable
from unicodedata import normalize

import regex

BLANK = "?"
LONGEST = 200
"""The most words in a sentence."""

# In scripts that are written without spaces, each character counts as a word.
_UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]--\p{P}]"
_RUN = rf"(?:[[\p{{L}}\p{{N}}]--{_UNSPACED}]\p{{M}}*)+"
_WORD = rf"{_UNSPACED}\p{{M}}*|{_RUN}(?:'{_RUN})*"
_WORDS = regex.compile(_WORD, regex.V1)
_WORDS_AND_BLANKS = regex.compile(rf"""{_WORD}|\?(?<=(?:^|\s)["'\p{{Ps}}\p{{Pi}}¿¡]*.)""", regex.V1)
_ASCII_WORDS = re.compile(r"[a-z0-9]+(?:'[a-z0-9]+)*")  # The same for plain text, and quicker.
_GAP = re.compile(r"(?<!\S)_+(?![^\s.,;:!?])")
_NEEDLESS_SPACE = regex.compile(rf"(?<={_UNSPACED}\p{{M}}*) (?={_UNSPACED})", regex.V1)
_APOSTROPHES = regex.compile(r"[\u2018\u2019\u02bc\u2032\u00b4]")
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Variation_Selector}]|(?<=i)\u0307")
_ACCENTS = regex.compile(r"[\u0300-\u036f\u0591-\u05c7\u064b-\u065f']")
_STROKES = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "æ": "ae", "œ": "oe"})


def split(text: str, *, blanks: bool = False) -> list[str]:
    """Return the words in lower case. With `blanks`, a free-standing `?` or `___` is a blank."""
    text = text.replace("`", "'")
    if text.isascii() and not blanks:
        return _ASCII_WORDS.findall(text.lower())
    if not text.isascii():
        text = normalize("NFKC", _APOSTROPHES.sub("'", text))
        text = _INVISIBLE.sub("", text.lower())
    if blanks:
        text = _GAP.sub(BLANK, text)
    return (_WORDS_AND_BLANKS if blanks else _WORDS).findall(text.lower())


def join(words: Iterable[str]) -> str:
    """Return words as one line."""
    line = " ".join(words)
    return line if line.isascii() else _NEEDLESS_SPACE.sub("", line)


def bare(word: str) -> str:
    """Return a word as it is typed in haste, with no accent or apostrophe."""
    return _ACCENTS.sub("", normalize("NFD", word.casefold())).translate(_STROKES)
