"""Text as the units that forgetting compares: whole words, or characters where a script does not space its words."""

import re
import unicodedata
from functools import cache, lru_cache

from hilo.text.tokens import fold, stem

Key = tuple[str, ...]

_HAN = "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_HIRAGANA = "\u3041-\u3096\u309d\u309e"
_KATAKANA = "\u30a1-\u30fa\u30fc-\u30fe\uff66-\uff9f"
_HANGUL = "\uac00-\ud7a3\u1100-\u11ff"
CJK = _HAN + _HIRAGANA + _KATAKANA + _HANGUL
THAI_AND_LAO = "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u0edc-\u0edf"
_SOUTHEAST_ASIAN = THAI_AND_LAO + "\u1000-\u103f\u1780-\u17d3"
# What stands inside a word without changing it: Armenian intonation, Hebrew and Arabic pointing, glyph selectors.
_SILENT = "\u055b\u055c\u055e\u05bf\u05c1\u05c2\u05c7\u0640\u0670\ufe00-\ufe0f"
_ENDING = r"(?i:['’](?:s|t|d|m|re|ve|ll)\b|\+\+|#(?<=\b[cf]#))?"  # don't, Mara's, C++, C#
# Korean spaces its words, but joins particles, titles and the copula to them.
_KOREAN_TAIL = (
    "(?:님|씨|들){0,2}(?:에게서|한테서|에서|에게|한테|께서|부터|까지|처럼|보다|마다|밖에|조차|마저|하고|으로|이랑|라고|라는|라서|[은는을를의에와과도만로랑께서나가야요고며다]"
    "|[이입였예인일했합한할해하됐됩된][가-힣]{0,4}){0,3}(?![가-힣])"
)
# Far fewer than search ignores: "before" and "after", or "his" and "her", tell two facts apart.
FILLER = frozenset({"a", "an", "the", "am", "is", "are", "was", "were", "be", "my", "our", "your"})


def key(text: str) -> Key:
    """The units in order, whatever their case, accents, endings, punctuation and articles."""
    return tuple(filter(None, map(_folded, _units(text).findall(text))))


def places(text: str) -> list[tuple[int, int]]:
    """Where each unit of the text's key stands."""
    return [unit.span() for unit in _units(text).finditer(text) if _folded(unit[0])]


def spelled(text: str, start: int = 0, most: int | None = None) -> list[str]:
    """The units from `start` on, articles included, in small letters."""
    found = _units(text).finditer(text, start, len(text) if most is None else start + most)
    return [unit[0].lower() for unit in found]


def word_count(text: str) -> int:
    """About how many words a text has. Two Chinese characters count as one, and so do three Thai letters."""
    if text.isascii():
        return len(spelled(text))
    halves, thirds = re.compile(f"[{_HAN}{_HIRAGANA}{_HANGUL}]").match, re.compile(f"[{_SOUTHEAST_ASIAN}]").match
    return sum(3 if halves(unit) else 2 if thirds(unit) else 6 for unit in spelled(text)) // 6


def is_whole(text: str, start: int, stop: int) -> bool:
    """Whether `text[start:stop]` is whole words. Only Korean, which spaces its words, shows when a match is less."""
    if text[start].isascii() and text[stop - 1].isascii():
        return True
    is_hangul = re.compile(f"[{_HANGUL}]").match
    if start and is_hangul(text, start) and is_hangul(text, start - 1):
        return False
    rest = unicodedata.normalize("NFC", text[stop : stop + 30])
    return not is_hangul(text, stop - 1) or re.match(_KOREAN_TAIL, rest) is not None


def parts_characters(text: str) -> bool:
    """Whether punctuation stands between two characters, which then belong to different words."""
    return not text.isascii() and re.search(rf"[{CJK}][，、：,:（）()]\s*[{CJK}]", text) is not None


@lru_cache(maxsize=100_000)
def _folded(unit: str) -> str:
    word = fold(unit if unit.isascii() else re.sub(f"[{_SILENT}]", "", unit))
    return "" if not word or word in FILLER else stem(word)


def _units(text: str) -> re.Pattern[str]:
    return _pattern(text.isascii())


@cache
def _pattern(for_ascii: bool) -> re.Pattern[str]:
    if for_ascii:
        return re.compile(f"[A-Za-z0-9]+{_ENDING}")
    # `\w` leaves out accents and vowel signs, which would cut a word in pieces.
    marks = "".join(it for it in map(chr, range(0x300, 0x3100)) if unicodedata.category(it)[0] == "M")
    marks += f"{_SILENT}\u00ad\u200c\u200d"
    letter = rf"[^\W_{CJK}{_SOUTHEAST_ASIAN}]"
    kinds = (
        rf"{letter}(?:{letter}|[{marks}])*{_ENDING}",
        rf"[{_KATAKANA}][{_KATAKANA}{marks}]*",  # a loanword or a foreign name
        rf"[{_HAN}{_HIRAGANA}{_HANGUL}][{marks}\u1160-\u11ff]*",
        # A consonant with the vowels around it, and any that is stacked below it.
        rf"[เ-ไເ-ໄ]?[{_SOUTHEAST_ASIAN}](?:[\u1039\u17d2]\w|[{marks}ะาำະາຳ])*",
    )
    return re.compile("|".join(kinds))
