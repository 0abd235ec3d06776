"""What each line of a note hangs on: a sub-bullet on its bullet, a bullet on its heading, a row on its table's head.

It goes by looks, as a reader does. To a markdown parser a bullet indented by one space is nobody's child.
"""

from dataclasses import dataclass

from hilo.text.front_matter import FRONT_MATTER
from hilo.text.patterns import regex

_HEADING = regex(r"#{1,6}(?=\s)")
_UNDERLINE = regex(r"(?:={3,}|-{3,})\s*$")
_ITEM = regex(r"\s*(?:[-*+]|\d{1,9}[.)])(?:\s|$)")
_FENCE = regex(r"\s*(`{3,}(?!.*`)|~{3,})")
_TABLE_RULE = regex(r"(?=.*\|)(?=.*-)[\s|:-]+$")
_OTHER_BLOCK = regex(r"[>|]|<!--|[-*_]{3,}\s*$")
_FRONT_MATTER_DEPTH, _BELOW_HEADINGS = -8, 7


@dataclass(frozen=True)
class Node:
    parent: int | None = None
    # Negative for a heading, and otherwise the indentation.
    depth: int = 0
    # A frame states no fact: a heading, front matter, a code fence, a table's head.
    is_frame: bool = False
    # The parent is incomplete without this line.
    continues: bool = False


def outline(lines: list[str]) -> list[Node]:
    """One node for each line."""
    front = FRONT_MATTER.match("\n".join(lines))
    nodes = [
        Node(0 if at else None, 0, True, at > 0) for at in range(front[0].rstrip().count("\n") + 1 if front else 0)
    ]
    above = [(_FRONT_MATTER_DEPTH, 0)] if front else []
    fence, opener, table = "", 0, None
    for at in range(len(nodes), len(lines)):
        line, last = lines[at], nodes[-1] if at and lines[at - 1].strip() else None
        table = table if "|" in line else None
        if fence:
            closes = line.strip().startswith(fence) and not line.strip().strip(fence[0])
            nodes.append(Node(opener, nodes[opener].depth + 1, closes, closes))
            fence = "" if closes else fence
        elif not line.strip():
            nodes.append(Node())
        elif table is not None:
            nodes.append(Node(table, nodes[table].depth + 1, at == table + 1, at == table + 1))
        elif last and last.depth < 0 and not _HEADING.match(lines[at - 1]) and _UNDERLINE.match(line):
            nodes.append(Node(at - 1, 0, is_frame=True, continues=True))
        elif last and not last.is_frame and _runs_on(lines[at - 1], last, line):
            nodes.append(Node(at - 1, last.depth + (not last.continues), continues=True))
        else:
            following = lines[at + 1] if at + 1 < len(lines) else ""
            depth = _depth(line, following)
            while above and above[-1][0] >= depth:
                above.pop()
            if found := _FENCE.match(line):
                fence, opener = found[1], at
            elif "|" in line and _TABLE_RULE.match(following):
                table = at
            nodes.append(Node(above[-1][1] if above else None, depth, depth < 0 or bool(fence) or table == at))
            above.append((depth, at))
    return nodes


def _depth(line: str, following: str) -> int:
    if heading := _HEADING.match(line):
        return heading.end() - _BELOW_HEADINGS
    if _UNDERLINE.match(following) and not _ITEM.match(line) and not _FENCE.match(line):
        return (1 if following[0] == "=" else 2) - _BELOW_HEADINGS
    return len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())


def _runs_on(previous: str, its_node: Node, line: str) -> bool:
    """Whether a line continues the previous one. Outside a list, a line that starts like a sentence does not."""
    if any(start.match(line) for start in (_ITEM, _HEADING, _FENCE, _OTHER_BLOCK)):
        return False
    return bool(_ITEM.match(previous)) or its_node.continues or line[0].islower()
