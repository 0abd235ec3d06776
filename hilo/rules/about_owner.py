"""Whether a statement made inside a project is about the owner, and so holds outside that project too."""

import re

from hilo.rules.clauses import clauses_of, has, plain, starts
from hilo.rules.topics import ABOUT_ME, HABIT, KIN, LIFE, WORK, WORKADAY, mentions
from hilo.rules.tree_parts import pieces
from hilo.rules.tree_signs import EVERYWHERE, HERE, IDENTIFIER, sign_of
from hilo.rules.vocabulary import ADVERBS, any_of

_ASKS_TO_KEEP = r"^(?:(?:can|could) you )?(?:remember|note|keep in mind|do not forget)\b(?: that)?[:,]? "
_THIS_PLACE = rf"{HERE}|\bhere\b(?!,)"
_SAID_OF_ONESELF = any_of("""prefer, would rather, (?:like|love|hate)(?! it| th), dislike, can not stand, live, work
    (?:as|at|for|from|remotely), speak, grew up, go by, was born, am (?:an?|from|based|new to|\\w+.handed)""")
_SELF = rf"i {ADVERBS}{_SAID_OF_ONESELF}|(?:call|address) me\b"
_OWNED = r"my ((?:[\w'-]+ ){1,3}?)(?:is|are|has|have|\w+s)\b"
_IS_MINE = r"(?!(?:it|this|that|these|those|here)\b)(?:[\w'-]+ ){1,2}(?:is|are) my ((?:[\w'-]+ ?){1,3})\W*$"
# These belong to a person, although they are words of work too.
_OF_A_PERSON = any_of("manager, lead, partner, email, office, team, company, favou?rite, preferred, time ?zone, github")
_HOW_TO_TALK = any_of("""(?:ask|tell|warn|talk to|check with) me, (?:british|american) (?:english|spelling),
    (?:answers?|replies|reply|respond) (?:short|brief|concise|to me|in \\w+), apologi\\w+,
    be (?:more |less )?(?:concise|brief|direct|blunt|terse|formal)""")


def is_about_owner(statement: str) -> bool:
    """Whether the statement is plainly about the owner's life, tastes or way of being spoken to, or about all projects.

    In doubt it is not: a search still finds what stays with a project, while a general note is pushed into every one.
    """
    if names_this_place(statement):
        return False
    if has(EVERYWHERE, plain(statement)):
        return True
    first, *rest = pieces(statement) or [""]
    # "She wants the export as CSV" goes where "My accountant is Priya" does.
    said = {
        it: _is_personal(it) for it in (first, *(it for it in rest if not starts(r"(?:s?he|his|her)\b", plain(it))))
    }
    return any(said.values()) and all(personal or sign_of(piece) != "workspace" for piece, personal in said.items())


def names_this_place(statement: str) -> bool:
    """Whether the statement limits itself with "in this repo", "here" or the like."""
    return has(_THIS_PLACE, plain(statement))


def _is_personal(piece: str) -> bool:
    text = re.sub(_ASKS_TO_KEEP, "", ", ".join(clause.text for clause in clauses_of(piece)))
    if owned := re.match(_OWNED, text) or re.match(_IS_MINE, text):
        return has(_OF_A_PERSON, owned[1]) or not (mentions(WORK | WORKADAY, owned[1]) or has(IDENTIFIER, owned[1]))
    if has(IDENTIFIER, text):
        return False
    if starts(_SELF, text):
        return True
    if mentions(WORK, text):
        return False
    is_mine = has(r"\b(?:i|my|our)\b", text)
    about_life = mentions(KIN | LIFE, text) > 0 and (is_mine or not mentions(WORKADAY, text))
    is_habit = starts(rf"{HABIT}|{ABOUT_ME}", text) and not mentions(WORKADAY, text)
    return about_life or is_habit or has(_HOW_TO_TALK, text)
