"""Telling a purged text from other words that happen to hold its letters.

The rules look at the letters where they are found, so they also serve a purge of which only a digest is left.
"""

import re
import unicodedata
from functools import cache

from hilo.text.folded import fold, unescaped
from hilo.text.patterns import regex

# This many letters in a row do not come together by chance, however they are spaced.
_UNMISTAKABLE = 12
_LONG_KEY = 16
_NEARBY = 24

_LINE_WRAP = regex(r"[ \t]*\r?\n[ \t]*")
_COLOUR = regex(r"\x1b\[[0-9;]*[mK]")  # in a terminal's output
_EMAIL = regex(r"[\w.+-]+@[\w-]+\.[\w.-]+")
_RANDOM = regex(r"[A-Za-z][0-9]+[A-Za-z]|[0-9][A-Za-z]+[0-9]|[A-Za-z0-9][!#$%^+=@][A-Za-z0-9]")
_HUMP = regex(r"[a-z][A-Z]")
_LONG_NUMBER = regex(r"\+?(?:[0-9]-?){10,}")
_NEW_BLOCK = regex(r"\n[ \t\r]*(?:\n|[-*] )")
# Vowels, tones and voicing marks. Folding drops them as it drops accents, but they make another word.
_DIACRITICS = regex("(?!\u093c)[\u0900-\u109f\u1780-\u17ff\u3099\u309a]|(?<=и)\u0306")

_UNSPACED = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
_FREELY_SPACED = (*_UNSPACED, "KATAKANA", "HANGUL")
_VOWELS_BEFORE, _VOWELS_AFTER = "เแโใไເແໂໃໄ", "ะาำๅະາຳ"
# Korean writes titles and particles onto the end of a name, and Arabic and Hebrew write "and" or "to" onto its start.
_KOREAN_ENDING = regex(
    "(?:선생|사장|대표|팀장|과장|부장|교수|박사|씨|님|군|양|네|들|이|가|은|는|을|를|의|에|게|서|한테|께|와|과|도|만|랑|하고"
    "|으?로|부터|까지|처럼|보다|밖에|조차|마저|라고|라는|라면|란|나|야|아|요|고|며|다|예요|입니다|입니까|인데|였다|였어|었다|었어)"
    "{1,5}(?![가-힣\u1100-\u11ff])"
)
_PREFIX = regex(r"(?<!\w)(?:[وف][بلك]?|[بلك]|ו?[בלמשכה]|ו)$")
_FEWEST_AFTER_PREFIX = 4


def is_key(text: str, start: int, stop: int) -> bool:
    """Whether this part of the text looks like a key, which counts even inside a longer token."""
    tokens = _LINE_WRAP.sub("", text[start:stop]).split()
    cuts_number = any(
        len(pair) == 2 and pair.isdigit() for pair in (text[start - 1 : start + 1], text[stop - 1 : stop + 1])
    )
    return any(_is_key(it, cuts_number) for it in tokens if len(tokens) == 1 or len(it) >= _UNMISTAKABLE)


def is_whole_words(text: str, start: int, stop: int) -> bool:
    found = _letters(text[start:stop])
    before = _letters(_COLOUR.sub(" ", text[max(start - _NEARBY, 0) : start]))
    after = _letters(unescaped(text[stop : stop + _NEARBY]))
    if _is_part_of_address_or_number(before, found, after):
        return False
    has_prefix = len(found) >= _FEWEST_AFTER_PREFIX and _PREFIX.search(before)
    has_ending = _KOREAN_ENDING.match(after)
    return bool((has_prefix or _parts(before[-1:], found[:1])) and (has_ending or _parts(found[-1:], after[:1])))


def spellings_of(text: str) -> set[str]:
    """The spacing and marks of a purged text, which folding loses: "Justin" is not "just in"."""
    return {*_spellings(text.strip()), f"@{_diacritics(text)}"}


def spellings_at(text: str, start: int, stop: int) -> set[str]:
    """The spellings of `text[start:stop]`, to compare with a purged text's. In an address, spaces do not count."""
    found = text[start:stop]
    in_address = text[start - 1 : start] in ("@", "/") or re.match(r"@|\.\w", text[stop : stop + 2])
    return {*_spellings(found), *([f"@{_diacritics(found)}"] if in_address and found.isalpha() else [])}


def _is_key(token: str, cuts_number: bool) -> bool:
    if _EMAIL.fullmatch(token):
        return False
    if _RANDOM.search(token) or _LONG_NUMBER.fullmatch(token) or len(_HUMP.findall(token)) > 2:
        return True
    is_long = any(len(it) >= _LONG_KEY and it.isascii() for it in re.split(r"[./]", token))
    if re.search("[0-9]", token) and re.search("[A-Za-z]", token):
        return is_long or not cuts_number  # ticket-123 is not in ticket-1234
    return is_long and not token.istitle()


def _is_part_of_address_or_number(before: str, found: str, after: str) -> bool:
    if _EMAIL.fullmatch(found):
        return bool(re.search(r"[A-Za-z0-9][._+-]$", before) or re.match(r"[.-][a-z0-9]", after))
    return bool(re.fullmatch(r"[0-9.]+", found) and (re.search(r"[0-9]\.$", before) or re.match(r"\.[0-9]", after)))


def _letters(text: str) -> str:
    """The text in composed form, without combining marks and invisible characters."""
    composed = unicodedata.normalize("NFKC", text.replace("\0", ""))
    return composed if composed.isascii() else "".join(it for it in composed if _is_seen(it))


def _is_seen(character: str) -> bool:
    return character == "\u200b" or unicodedata.category(character) not in ("Mn", "Cf")


def _parts(left: str, right: str) -> bool:
    """Whether a word can end between these two characters."""
    if not (left and right and _script(left) and _script(left) == _script(right)):
        return True
    is_one_syllable = left in _VOWELS_BEFORE or right in _VOWELS_AFTER or unicodedata.category(right) == "Mc"
    return _script(left) in _UNSPACED and not is_one_syllable


@cache
def _script(character: str) -> str:
    """The name of a character's script, or "" for a character that is no part of a word."""
    if unicodedata.category(character)[0] not in "LMN":
        return ""
    script = re.split("[ -]", unicodedata.name(character, "CJK"))[0]
    return "LATIN" if script == "DIGIT" else script


def _spellings(text: str) -> set[str]:
    marks, letters = _diacritics(text), [it for it in _letters(text) if _script(it)]
    if len(letters) >= _UNMISTAKABLE:
        return {marks}
    blocks = len(_NEW_BLOCK.findall(text))
    if any(it.isdigit() or _script(it) in _FREELY_SPACED for it in letters):
        return {f"{marks} {blocks}"}
    with_humps = "".join(f" {it}" if was.islower() and it.isupper() else it for was, it in zip(f" {text}", text))  # noqa: B905
    return {f"{marks} {blocks} {_word_lengths(it)}" for it in (text, with_humps)}


def _word_lengths(text: str) -> list[int]:
    return [length for word in re.split(r"[\s_\u2010-\u2015-]", text) if (length := len(fold(word)))]


def _diacritics(text: str) -> str:
    if text.isascii():
        return ""
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    marks = (it for it in _DIACRITICS.finditer(decomposed) if unicodedata.category(it[0]) == "Mn")
    places, place, counted_to = [], 0, 0
    for mark in marks:
        place, counted_to = place + len(fold(decomposed[counted_to : mark.start()])), mark.start()
        places.append(f"{place}{mark[0]}")
    return "".join(places)
