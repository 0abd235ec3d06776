"""Markdown as HTML. Its own HTML stays text, no image is fetched, and a link leads to a note or to the web."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape

from hilo.memory import memos
from hilo.memory.links import Resolver
from hilo.memory.tree import Tree
from hilo.text.front_matter import FRONT_MATTER, has_only_fields
from hilo.text.link_syntax import Link

# HTML to put after a block, given its first and last line.
Handle = Callable[[int, int], Markup]

_WIKI = re.compile(r"\[\[([^\[\]|\n]++)(?:\|([^\[\]\n]*+))?\]\](?!\()")
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_CODE_OR_BOLD = re.compile(r"`([^`\n]+)`|\*\*([^*`\n]+)\*\*")
_MOST_MARKED_WORDS = 30


def _wiki_link(state: StateInline, silent: bool) -> bool:
    if not (found := _WIKI.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        opening = state.push("link_open", "a", 1)
        opening.attrs, opening.meta = {"href": quote(found[1].strip(), safe="/#")}, {"is_wiki": True}
        state.push("text", "", 0).content = found[2] or found[1]
        state.push("link_close", "a", -1)
    state.pos = found.end()
    return True


def _comment(state: StateInline, silent: bool) -> bool:
    """A comment is dimmed and not hidden, since an agent that reads the note sees it."""
    if not (found := _COMMENT.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("html_inline", "", 0).content = str(Markup('<span class="comment">{}</span>').format(found[0]))
    state.pos = found.end()
    return True


_MARKDOWN = MarkdownIt("js-default", {"html": False}).disable("image")
_MARKDOWN.inline.ruler.before("link", "wiki_link", _wiki_link)
_MARKDOWN.inline.ruler.before("autolink", "comment", _comment)


def as_html(tree: Tree, path: str, text: str, address_of: Callable[[str], str], handle: Handle | None = None) -> Markup:
    """A note, with its front matter as it is written."""

    def target(href: str, is_wiki: bool) -> str | None:
        name, _, heading = map(unquote, href.partition("#"))
        anchor = f"#{quote(_anchor(heading.rpartition('#')[2]))}" if heading else ""
        if not name:
            return anchor
        resolver = memos.kept(tree, "resolver", lambda: Resolver(tree, memos.listing(tree).notes))
        return (note := resolver.note(path, Link(name, is_wiki))) and address_of(note) + anchor

    head = Markup()
    if (front := FRONT_MATTER.match(text)) and has_only_fields(front[1]):
        head = Markup('<pre class="front-matter" aria-label="Front matter">{}</pre>\n').format(front[1].rstrip())
        text = "\n" * front[0].count("\n") + text[front.end() :]
    blocks = _MARKDOWN.parse(text)
    _name_headings(blocks)
    return head + _rendered(list(_with_handles(blocks, handle)) if handle else blocks, target)


def said_as_html(text: str) -> Markup:
    """An agent's reply or a handover, whose line breaks count and whose relative links lead nowhere."""
    blocks = _MARKDOWN.parse(text)
    for token in (it for block in blocks for it in block.children or () if it.type == "softbreak"):
        token.type = "hardbreak"
    return _rendered(blocks, lambda href, is_wiki: None)


def marked(text: str, words: Iterable[str], verbatim: bool = False) -> Markup:
    """An excerpt in which each word that starts with one of these stands out. It is no whole markdown text."""
    wanted = sorted({it for it in words if len(it) > 2})[:_MOST_MARKED_WORDS]
    pieces = re.split(rf"(?i)\b((?:{'|'.join(map(re.escape, wanted))})\w*)", text) if wanted else [text]
    html = "".join(f"<mark>{escape(it)}</mark>" if n % 2 else str(escape(it)) for n, it in enumerate(pieces))
    styled = _CODE_OR_BOLD.sub(lambda it: f"<code>{it[1]}</code>" if it[1] else f"<strong>{it[2]}</strong>", html)
    return Markup(html if verbatim else styled)


def _rendered(blocks: Sequence[Token], target: Callable[[str, bool], str | None]) -> Markup:
    for block in blocks:
        block.attrs.pop("style", None)
        for token in (it for it in block.children or () if it.type == "link_open"):
            href = str(token.attrs.pop("href"))
            if href.lower().startswith(("http://", "https://")):
                token.attrs |= {"href": href, "rel": "noreferrer noopener"}
            elif address := target(href, "is_wiki" in token.meta):
                token.attrs["href"] = address
    html = _MARKDOWN.renderer.render(blocks, _MARKDOWN.options, {})
    # Only the renderer writes tags, so these are a table's.
    html = html.replace("<table>", '<div class="scrolls" tabindex="0"><table>')
    return Markup(html.replace("</table>", "</table></div>"))


def _anchor(heading: str) -> str:
    """A heading's id, from its words or from a link's spelling of them. The prefix keeps the page's own ids free."""
    return "h-" + "-".join(re.sub(r"[^\w\s-]", "", heading.casefold()).replace("-", " ").split())


def _name_headings(blocks: Sequence[Token]) -> None:
    uses = Counter[str]()
    for opening, inline in pairwise(blocks):
        if opening.type == "heading_open":
            name = _anchor("".join(it.content for it in inline.children or () if it.type in ("text", "code_inline")))
            opening.attrs["id"] = f"{name}-{uses[name]}" if uses[name] else name
            uses[name] += 1


def _with_handles(blocks: Sequence[Token], handle: Handle) -> Iterator[Token]:
    """Each paragraph, block of code and table row gets its handle."""

    def handle_of(block: Token) -> Token:
        first, last = block.map or (0, 1)
        return Token("html_inline", "", 0, content=str(handle(first + 1, last)))

    row = None
    for before, block in pairwise([Token("start", "", 0), *blocks]):
        if block.type == "tr_open":
            row = block
        elif block.type == "tr_close" and row:
            cell = "<td>{}</td>" if before.type == "td_close" else "<th></th>"
            yield Token("html_inline", "", 0, content=cell.format(handle_of(row).content))
        elif block.type in ("fence", "code_block"):
            yield handle_of(block)
        elif before.type == "paragraph_open" and block.children and not _COMMENT.fullmatch(block.content):
            block.children.append(handle_of(before))
        yield block
