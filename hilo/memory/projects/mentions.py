"""Which projects a prompt or a query plainly refers to.

Many projects are named with an ordinary word, so the more ordinary a name is, the more its surroundings must say.
"""

import re

from hilo.memory.projects.catalog import Project, Projects
from hilo.text.patterns import regex
from hilo.text.terms import is_function_word

_NAME = regex(r"[\w@]+(?:[-.]\w+)*")
_AROUND = 100
_QUOTES = str.maketrans("’", "'", '`"“”*')
_KIND = r"(?:repo(?:sitory)?|monorepo|project|code ?base|checkout)"
_KINDS = r"(?:repos|repositories|projects)\b"

# "the api repo", "the api and web repos", "project api", "../api", "~/work/api"
_KIND_FOLLOWS = regex(rf"'? {_KIND}\b(?!-)|(?:, [\w.-]+)*,? (?:and|or) [\w.-]+ {_KINDS}")
# "and web repos", but not "my web projects"
_KINDS_FOLLOW, _JOINER_LEADS = regex(rf" {_KINDS}"), re.compile(r" (?:and|or) $")
_KIND_LEADS = regex(rf"\b(?:(?<!this )(?<!our )(?<!the ){_KIND}:?|{_KIND} (?:called|named)) '?$")
_PATH_LEADS = regex(r"(?:^|[\s(])(?:\.\.|projects|~(?:/[\w.-]+)?|(?:https?://|git@)[\w.-]+[/:][\w.-]+)/$")
_NOUN_FOLLOWS = regex(r" (\w+)")
# "in bakehouse", "does bakehouse", "bakehouse's", "bakehouse uses": a name stands without an article.
_STANDS_ALONE = regex(r"\b(?:in|from|for|like|of|on|with|about|as|than|does|did|is|has)(?:n't)? $")
_OPENS_CLAUSE = regex(r"(?:^|[.,:;?!(] ?|\b(?:and|but|how|what|why|way|because|that|if|when) )$")
_ACTS = regex(r"'s\b|:| (?:use[sd]?|ha(?:s|d|ve)|do(?:es)?|did|handle[sd]?|solve[sd]?|needs?|runs?)\b")
_ARTICLE_LEADS = regex(r"\b(?:the|an?|this|that|my|our|your|its|their|each|every|any|some|new) $")
# "how did we do that in api?", "the same as in web", "what does web use?"
_LOOKS_BACK = regex(
    r"\b(?:(?:did|do) (?:we|i|you)|(?:we|i|you) (?:did|do|had|have|use|\w+ed))\b[^.?!]* in $|\b(?:like|as|over) in $"
)
_ASKS_WHAT_IT_DOES = regex(r"\b(?:does|did) $")

# Names that developers give to repositories, and also use every day for something else.
_EVERYDAY = """
admin agent ai analytics android angular ansible api app application archive asset auth automation aws back-end backend
backup bash benchmark billing bin blog board book bot browser budget build cache calendar chart chat checkout ci cli
client cloud cms code common component compiler config configuration console content core course css dashboard data
database db debug demo deploy deployment design design-system desktop dev development devops django doc docker
documentation dotfile download e-commerce e2e editor email engine env event example experiment extension file finance
firmware flask form framework front-end frontend game gateway git github go graph graphql helm home homepage html http
image index infra infrastructure integration internal inventory invoice ios java javascript job json k8s kernel
kubernetes lab landing-page legacy lib library linux list log login mail main manual map marketing master mcp media
memory metric migration ml mobile model module monitoring monorepo music network new next next.js node node.js note
notebook notification old ops order package page parser payment photo pipeline platform playground plugin portal
portfolio postgres private prod product production profile project prompt prototype proxy public pytest python queue
rails react redis release repo report research resume review router runtime rust s3 sample sandbox schema scratch script
sdk search security server service setting setup shared shell shop site skill slide source spec sql src staging storage
store style support sync system task temp template terraform test testing theme tmp todo tool tooling training tutorial
typescript ui user util v1 v2 v3 vendor video vue web web-app webapp website widget wiki work worker workflow workspace
www
"""
_EVERYDAY_NAMES = frozenset(_EVERYDAY.split())


def mentioned(text: str, projects: Projects) -> list[Project]:
    """The projects that the text names as projects, in its order."""
    text = " ".join(text.casefold().translate(_QUOTES).split())
    found = (
        project
        for word in _NAME.finditer(text)
        if (project := projects.named(word[0]))
        and _is_plain(word[0], text[max(word.start() - _AROUND, 0) : word.start()], text[word.end() :][:_AROUND])
    )
    return list(dict.fromkeys(found))


def named_in(text: str, projects: Projects) -> list[Project]:
    """The projects whose name stands in the text, if only as an ordinary word."""
    return list(dict.fromkeys(filter(None, map(projects.named, _NAME.findall(text)))))


def _is_plain(name: str, before: str, after: str) -> bool:
    ends_phrase = not ((following := _NOUN_FOLLOWS.match(after)) and not is_function_word(following[1]))
    has_kind = _KIND_FOLLOWS.match(after) or (_JOINER_LEADS.search(before) and _KINDS_FOLLOW.match(after))
    if _PATH_LEADS.search(before) or (has_kind and not is_function_word(name)):
        return True
    if before.endswith(("/", "\\")) or after.startswith(("/", "(", "=")) or is_function_word(name):
        return False  # part of a path or of code in the project at hand
    if _KIND_LEADS.search(before) and ends_phrase:
        return True
    if not _EVERYDAY_NAMES.isdisjoint((name, name.removesuffix("s"))):
        asks = _ASKS_WHAT_IT_DOES.search(before) and _ACTS.match(after)
        return bool(asks or (ends_phrase and _LOOKS_BACK.search(before)))
    if not name.isalpha():
        return not name.replace(".", "").isdecimal()
    if _ARTICLE_LEADS.search(before):
        return False
    return bool(_STANDS_ALONE.search(before) or (_OPENS_CLAUSE.search(before) and _ACTS.match(after)))
