"""Which words carry meaning."""

from hilo.text.tokens import stem, words

# Negations are left out on purpose: "not" can be the whole point of a note.
_FUNCTION_WORDS = """
    a about after again all also am an and any are as at be because been before being between both but by can could
    did do does doing done during each for from had has have having he her here hers herself him himself his how i if
    in into is it its itself just let many may me might more most much must my myself of on or other our ours
    ourselves please shall she should so some such than that the their theirs them themselves then there these they
    this those through to too until us very was we were what when where whether which while who whom whose why will
    with would you your yours yourself
    al como con cual cuando de del donde el ella en es esta este la las lo los mi mis para por que quien se su sus un
    una y
    au aux avec ce cette dans des du est et je le les ma mes mon nous ou pour quel quelle qui sont sur une vous
    auf das dem den der ein eine einen fur ich im ist mein meine sind und von wann welche wer wie wir wo zu
    da di che il na o os qual quem um uma
    и в на что как это кто где когда мои моя у с по
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())


def is_function_word(word: str) -> bool:
    if "'" not in word:
        return word in FUNCTION_WORDS
    return not word.endswith("n't") and word.partition("'")[0] in FUNCTION_WORDS


def content_words(text: str) -> set[str]:
    """The folded, stemmed words of a text, without function words."""
    return {stem(word) for word in words(text) if not is_function_word(word)}
