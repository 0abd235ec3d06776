"""Read the value after a label and decide whether it is a secret. The surer the label, the plainer the value may be."""

from typing import NamedTuple

from hilo.memory.credentials.needles import Span, line_after, line_before, pattern, run_end
from hilo.memory.credentials.value_bounds import Value, leading_value
from hilo.memory.credentials.values import (
    is_code,
    is_hex_or_uuid,
    is_stand_in,
    looks_chosen,
    looks_generated,
    looks_like_password,
)
from hilo.memory.credentials.words import is_arbitrary_word, is_passphrase

# Only this many characters of a value are judged, which bounds the work for each label.
JUDGED = 160
CLAUSE_END = r"""\s*$|[.,;!)"'](?:\s|$)| (?:and|but|so|if|btw|for|[-–—#|]) | \("""
PERSONAL = r"(?i)\b(?:my|our|his|her|their|the|wi-?fi|admin|root|new)\b[\w' -]{0,30}$|^\W*[\w -]{0,20}$"


class Label(NamedTuple):
    kind: str
    before: str  # the line up to the keyword
    written: str  # from the keyword up to the value
    link: str  # assigned, paired, colon, said, tag or beside
    end: int
    value_is_below: bool


def secret_after(label: Label, text: str) -> Span | None:
    line = line_after(text, label.end, JUDGED)
    value = leading_value(line)
    if not value:
        return None
    if label.value_is_below and (value.rest.strip() or label.link == "beside" or pattern(r"=\w|:").search(value.text)):
        return None
    start = label.end + value.offset
    if label.kind == "password" and not value.quoted and (phrase := _passphrase(label, line)):
        return Span(label.kind, label.end, label.end + len(phrase))
    if not _is_secret(label, value) or is_stand_in(value.text) or _is_expression(label, value):
        return None
    end = start + len(value.text)
    if len(line) == JUDGED and not value.quoted and not value.rest.strip(".,;:"):
        end = run_end(text, end, r"""[^\s"'`<\\&;,\[]""")
    return Span("api-key" if label.kind == "key" else label.kind, start, end)


def secret_before(text: str, at: int) -> Span | None:
    """The password in `use … as the password`, given where it ends."""
    lead, _, word = line_before(text, at, JUDGED).rpartition(" ")
    value = None if lead.endswith("[redacted") else leading_value(word)
    if not value or is_stand_in(value.text) or is_code(value.text) or not looks_chosen(value.text):
        return None
    start = at - len(word) + value.offset
    return Span("password", start, start + len(value.text))


def _is_expression(label: Label, value: Value) -> bool:
    """Whether a value is code. Some places hold none: `my password is Maple.Otter7` names no attribute."""
    if value.quoted:
        return value.text.startswith("(?")
    is_literal = label.link == "said" or (_is_environment(label) and label.written.endswith("="))
    return is_code(value.text) and not (is_literal and pattern(r"[\w.]+\d$|[^.]*\)\w+$").match(value.text))


def _is_secret(label: Label, value: Value) -> bool:
    text = value.text
    if label.kind == "pin":
        return label.link != "beside" and text.isdigit() and 4 <= len(text) <= 8
    if label.kind == "password":
        return _is_password(label, value)
    if label.kind == "key" or label.link == "beside":
        # So weak a label also stands before commit hashes and ids.
        is_sure = label.kind == "api-key" or (label.kind != "key" and _is_flag(label))
        return len(text) >= 20 and looks_generated(text) and (is_sure or not is_hex_or_uuid(text))
    if looks_generated(text):
        return True
    # People choose some keys themselves: JWT_SECRET=summer2026!
    is_setting = value.quoted or _is_environment(label)
    is_name = pattern(r"[a-z0-9]+(?:[_./:-][a-z0-9]+)+$|<").match(text)
    return is_setting and label.link != "said" and len(text) >= 8 and looks_chosen(text) and not is_name


def _is_password(label: Label, value: Value) -> bool:
    text = value.text
    if not value.quoted and pattern(r"(?i)[a-z_]*(?:pass(?:word|wd)?|pwd?)_?\d$|\w+=(?:[A-Za-z]*$|\W)").match(text):
        return False
    if label.link == "beside" and not _is_flag(label):
        return (looks_chosen(text) and not is_hex_or_uuid(text)) or (value.quoted and _is_sql(label))
    if looks_chosen(text) or looks_generated(text):
        return True
    if label.value_is_below or label.link == "paired":
        return False
    if _is_environment(label) and label.written.endswith("=") and looks_like_password(text):
        return True
    ends_clause = value.quoted or bool(pattern(CLAUSE_END).match(value.rest))
    if text.isdigit():
        return len(text) >= 6 or (len(text) >= 4 and ends_clause and (label.link == "said" or "code" in label.written))
    if value.quoted:
        return is_arbitrary_word(text) or _is_quoted_phrase(text)
    if not is_arbitrary_word(text):
        return False
    if label.link == "said":
        return ends_clause and _is_statement(label)
    if label.link == "colon":
        return not value.rest.strip() and label.written.rstrip("* ").endswith(":") and text.islower()
    # In code a bare word is a variable, so only the forms of settings count.
    is_setting = label.written.endswith("=") and (value.rest[:1] == ";" or not (value.rest or " " in label.before))
    return is_setting or _is_environment(label) or _is_flag(label) or label.link == "tag"


def _is_quoted_phrase(text: str) -> bool:
    """Whether quoted words are a passphrase. A message for the user has a capital or grammar instead."""
    letters = " ".join(pattern(r"[^\W\d_]+").findall(text))
    return is_passphrase(letters) and (text.islower() or any(map(looks_chosen, text.split()))) and "/" not in text


def _passphrase(label: Label, line: str) -> str | None:
    if not (label.link == "said" and _is_statement(label)) and not label.written.lower().startswith("passphrase:"):
        return None
    words = pattern(rf"([a-z]+(?: [a-z]+){{3,23}}?)(?:{CLAUSE_END})").match(line)
    return words[1] if words and is_passphrase(words[1]) else None


def _is_statement(label: Label) -> bool:
    """True of `My password is…`, not of `if the password is…`. Only English words can be told from passwords."""
    is_condition = pattern(r"(?i)\b(?:if|when|whether|unless|until|once|a|no)\b").search(label.before[-28:])
    is_english = pattern(r"(?i)(?:pass(?:word|wd|.?phrase|code)?|pwd?)\b").match(label.written)
    return bool(is_english and not is_condition and pattern(PERSONAL).search(label.before))


def _is_environment(label: Label) -> bool:
    return label.written.isupper() and label.written.endswith(("=", ": "))


def _is_flag(label: Label) -> bool:
    return bool(pattern(r"(?:^|\s)--[a-z-]*$").search(label.before))


def _is_sql(label: Label) -> bool:
    return label.written.isupper() and bool(pattern(r"\b(?:USER|ROLE|WITH)\b").search(label.before))
