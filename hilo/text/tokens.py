"""Text as words. Notes and queries pass through the same functions, so they always agree."""

import re
import unicodedata
from functools import cache, lru_cache

from hilo import fast_libraries
from hilo.text.patterns import regex

# Patterns stay uncompiled until used: the wide classes take milliseconds that ASCII text need not pay.
_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003134f"
_HANGUL = "\uac00-\ud7a3"
# Thai, Lao, Myanmar, Khmer, kana and Han have no spaces between words; Korean has none before its particles.
_UNSPACED = "\u0e01-\u0eff\u1000-\u1049\u1780-\u17d3\u3041-\u30fa\u30fc-\u30ff" + _HANGUL + _HAN
_INDIC = "\u0900-\u0963\u0966-\u0df3"  # \w leaves out their vowel signs
_ACCENTS = "[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u00ad\u200c\u200d]"
_PLAIN_LETTERS = str.maketrans({"’": "'", "ʼ": "'", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_ENDING = r"(?:'(?:s|t|d|m|re|ve|ll)\b|\+\+|#(?<=\b[cf]#))?"  # don't, Mara's, C++, C#
_WORD = rf"[{_UNSPACED}]+|(?:[^\W_{_UNSPACED}]|[{_INDIC}])+{_ENDING}"
_ASCII_WORD = regex(rf"[a-z0-9]+{_ENDING}")
_HUMP = regex(r"[A-Z](?:(?<=[a-z].)|(?<=[A-Z]{2}.)(?=[a-z]{2}))")
_MAX_WORD = 64
_CACHED_WORDS = 30_000
_FAST_STEMMERS = fast_libraries.load("py_rust_stemmers")
# Porter's stemmer gives another stem for the first two, and Snowball 3 for the rest.
_TELLING_STEMS = {"skies": "sky", "generously": "generous", "added": "ad", "university": "univers", "evening": "even"}

# Search knows these on sight, because the stemmer does not join them: "bought" must find "buy", and "added" "add".
_IRREGULAR = """
    become became, begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
    child children, choose chose chosen, come came, draw drew drawn, drink drank, drive drove driven, eat ate eaten,
    fall fell fallen, feel felt, fight fought, find found, fly flew flown, foot feet, forget forgot forgotten,
    freeze froze frozen, get got gotten, give gave given, go goes went gone, grow grew grown, hear heard,
    hide hid hidden, hold held, keep kept, know knew known, lead led, lend lent, lose lost, make made, man men,
    mean meant, meet met, pay paid, person people, ride rode ridden, run ran, say said, see saw seen, sell sold,
    send sent, show shown, sing sang sung, sit sat, sleep slept, speak spoke spoken, spend spent, stand stood,
    steal stole stolen, swim swam, take took taken, teach taught, tell told, think thought, throw threw thrown,
    tooth teeth, understand understood, wake woke, wear wore worn, wife wives, win won, woman women,
    write wrote written, not cannot,
    add added adding, cpu cpus, embed embeds embedded embedding embeddings, gpu gpus, menu menus, queue queued queuing
"""
_BASE_FORMS = {form: forms.split()[0] for forms in _IRREGULAR.split(",") for form in forms.split()}


def fold(text: str) -> str:
    """The text without letter case, accents, ligatures or full-width forms."""
    if text.isascii():
        return text.lower()
    bare = re.sub(_ACCENTS, "", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def words(text: str) -> list[str]:
    """The folded words in order. A run of unspaced script counts as its overlapping pairs of characters."""
    folded = fold(text)
    if folded.isascii():
        return _ASCII_WORD.findall(folded)
    return [piece for word in re.findall(_WORD, folded) for piece in (_pairs(word) if is_unspaced(word) else [word])]


def stems(text: str) -> str:
    """The stems of the text's words, then those of the words' parts, with spaces between them."""
    found = " ".join(map(_STEMS_OF_CHUNK.__getitem__, text.split()))
    if "\t" not in found:
        return found
    pieces = found.split("\t")
    return " ".join(["".join(pieces[::2]), *pieces[1::2]])


def word_parts(text: str) -> list[str]:
    """Further search words of a text: the humps of camelCase names, and characters that are words by themselves."""
    parts = []
    if _HUMP.search(text):
        for name in re.findall(r"[A-Za-z0-9]+", text):
            if (spaced := _HUMP.sub(r" \g<0>", name)) != name:
                parts += spaced.lower().split()
    return parts if text.isascii() else parts + re.findall(f"[{_HAN}{_HANGUL}]", fold(text))


def is_unspaced(word: str) -> bool:
    return not word.isascii() and re.match(f"[{_UNSPACED}]", word) is not None


@lru_cache(maxsize=_CACHED_WORDS)
def stem(word: str) -> str:
    if word.endswith("n't"):
        return "not"
    if word[0] == "v" and word[1:].isdigit():
        return word[1:]  # so that 3.14 finds v3.14
    word = word.partition("'")[0][:_MAX_WORD]
    return _snowball(_BASE_FORMS.get(word, word))


@cache
def stemmer_deviations() -> list[str]:
    """The stems in which the installed stemmer departs from Snowball 2. An index made with other stems is rebuilt."""
    return [found for word, usual in _TELLING_STEMS.items() if (found := _snowball(word)) != usual]


def _snowball(word: str) -> str:
    if _FAST_STEMMERS:
        return str(_FAST_STEMMERS.SnowballStemmer("english").stem_word(word))
    # Not the package's stemmer(), which hands over to PyStemmer and its rules wherever that is installed.
    from snowballstemmer.english_stemmer import EnglishStemmer

    return str(EnglishStemmer().stemWord(word))


class _StemsOfChunk(dict[str, str]):
    """The stems of what stands between two spaces, and then, between two tabs, those of any parts.

    Indexing looks up millions of words, and a dict does that in a third of lru_cache's time.
    """

    def __missing__(self, chunk: str) -> str:
        if len(self) >= _CACHED_WORDS:
            self.clear()
        whole, parts = " ".join(map(stem, words(chunk))), " ".join(map(stem, word_parts(chunk)))
        found = self[chunk] = f"{whole}\t{parts}\t" if parts else whole
        return found


_STEMS_OF_CHUNK = _StemsOfChunk()


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(max(1, len(run) - 1))]
