"""Text as words. Notes and queries pass through the same functions, so they always agree."""

import re
import unicodedata
from functools import lru_cache

from py_rust_stemmers import SnowballStemmer

# Thai, Lao, Myanmar, Khmer, kana and Han have no spaces between words; Korean has none before its particles.
_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003134f"
_UNSPACED = "\u0e01-\u0eff\u1000-\u1049\u1780-\u17d3\u3041-\u30fa\u30fc-\u30ff\uac00-\ud7a3" + _HAN
_INDIC = "\u0900-\u0963\u0966-\u0df3"  # \w leaves out their vowel signs
_ACCENTS = "[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u00ad\u200c\u200d]"
_PLAIN_LETTERS = str.maketrans({"’": "'", "ʼ": "'", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_WORD = rf"[{_UNSPACED}]+|(?:[^\W_{_UNSPACED}]|[{_INDIC}])+(?:'(?:s|t|d|m|re|ve|ll)\b|\+\+|(?<=\b[cf])#)?"
_ASCII_WORD = r"[a-z0-9]+(?:'(?:s|t|d|m|re|ve|ll)\b|\+\+|(?<=\b[cf])#)?"
_MAX_WORD = 64


def fold(text: str) -> str:
    """Without letter case, accents, ligatures or full-width forms."""
    if text.isascii():
        return text.lower()
    bare = re.sub(_ACCENTS, "", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def words(text: str) -> list[str]:
    """The folded words in order. A run of unspaced script counts as its overlapping pairs of characters."""
    folded = fold(text)
    if folded.isascii():
        return re.findall(_ASCII_WORD, folded)
    return [piece for word in re.findall(_WORD, folded) for piece in (_pairs(word) if is_unspaced(word) else [word])]


def is_unspaced(word: str) -> bool:
    return not word.isascii() and re.match(f"[{_UNSPACED}]", word) is not None


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    if word.endswith("n't") or word == "cannot":
        return "not"
    return str(SnowballStemmer("english").stem_word(word.partition("'")[0][:_MAX_WORD]))


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(max(1, len(run) - 1))]
