"""Telling apart the parts of a prompt: what it asks, how it wants the answer, and what was pasted into it."""

import re
from typing import NamedTuple

from hilo.text.patterns import regex
from hilo.text.sentences import typed_sentences
from hilo.text.terms import is_function_word
from hilo.text.tokens import words

# A sentence is about answer style only if it opens as an order and every word of it is on this list.
_ORDER = regex(
    r"\W*(?:(?:please|and|also|just|only|always|then),? )*"
    r"(?:use|answer|respond|reply|cite|quote|be|keep|do not|don['’]t|never|no|avoid|rely|base|say|if|give|include"
    r"|return|output|format|write|stick|limit|make|provide)\b",
    re.IGNORECASE,
)
_STYLE_WORDS = """
    above accurate add always answer answers anything available avoid base based below brief briefly bullet bullets
    call calls cannot can't citation citations cite citing claim claims clear clearly commentary concise concisely
    context direct directly don't else english evidence exact exactly explain explanation explanations external extra
    fact facts few fewer file files find format formatting found function functions give given guess guessing
    include information invent isn't json keep know knowledge language less limit line lines list make markdown memory
    memories name names never no not note notes nothing one only output outside paragraph paragraphs path paths plain
    point points possible preamble precise provide provided question quote relevant rely reply respond response
    responses retrieved return say search sentence sentences short simple single source sources speculate stick
    supplied sure terse text things three tool tools two under unknown unsure up use used using web without word words
    write
"""
_STYLE = frozenset(_STYLE_WORDS.split())
_FENCED = regex(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)", re.MULTILINE | re.DOTALL)
_LOG_LINE = regex(r"\d\d:\d\d:\d\d|\b(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL)\b|^\s+(?:at |File \")|\w=\S")
_PASTE_LINES = 3


class Wording(NamedTuple):
    sentences: list[str]
    pasted: str


def wording(query: str) -> Wording:
    pasted = [block[0] for block in _FENCED.finditer(query)]
    lines = _FENCED.sub("", query).splitlines()
    if sum(map(_is_machine_output, lines)) >= _PASTE_LINES:
        pasted += filter(_is_machine_output, lines)
        lines = [line for line in lines if not _is_machine_output(line)]
    sentences = [it.strip() for line in lines for it in typed_sentences(line, at_semicolons=True) if it.strip()]
    asked = [sentence for sentence in sentences if not _is_about_style(sentence)]
    has_subject = pasted or any(not is_function_word(word) for sentence in asked for word in words(sentence))
    return Wording(asked if has_subject else sentences, "\n".join(pasted))


def _is_machine_output(line: str) -> bool:
    if line.rstrip().endswith("?"):
        return False
    letters = sum(character.isalpha() or character.isspace() for character in line)
    return _LOG_LINE.search(line) is not None or letters < 0.75 * len(line)


def _is_about_style(sentence: str) -> bool:
    if not _ORDER.match(sentence) or re.search('["“`?]', sentence):
        return False
    return all(word in _STYLE or word.isdigit() or is_function_word(word) for word in words(sentence))
