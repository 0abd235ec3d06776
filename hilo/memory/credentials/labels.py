"""Find the words that announce a secret: `DB_PASSWORD=…`, `"apiKey": "…"`, `--token …`, `my password is …`."""

from collections.abc import Iterator

from hilo.memory.credentials.labelled import Label, secret_after, secret_before
from hilo.memory.credentials.needles import Span, line_before, occurrences, pattern

FOREIGN_PASSWORDS = ("contraseña", "senha", "kennwort", "wachtwoord", "пароль", "密码", "パスワード", "비밀번호")
NEEDLES = ("pass", "pw", "secret", "token", "key", "auth", "cred", "pin", "psk", *FOREIGN_PASSWORDS)
WORD = (
    r"pass(?:wor[dt]|wd|[ _-]?phrase|code|e)?|pwd?|psk|secret|token|keys?|auth|cred(?:entials?|s)|pin(?: code)?|"
    + "|".join(FOREIGN_PASSWORDS)
)
KEYWORD = rf"(?P<word>{WORD})(?P<suffix>(?:[_-][a-z0-9]{{1,12}}){{0,2}}\d?)(?![a-z0-9_])"
# No link starts with a letter or with the end of a clause. A password may also be named after its value.
SIGN = rf"(?:{WORD})[^a-z.,;)]| pass(?:word|phrase)"
ASIDE = (
    r"(?: (?:i|we|for|to|of|on|at|de|del|du|für|da|do) (?:[^\s:=]{1,60} ){0,4}?[^\s:=]{1,60}?| \([^()\r\n]{1,40}\))??"
)
CHANGED = r"(?:(?:has|have)[ ]been[ ])?(?:(?:re)?set|changed|rotated|updated)[ ]to"
LINK = rf"""(?x:
    (?:\\?["']\]?|[`*]{{1,2}})?
    (?: (?P<assigned>[ \t]{{0,24}}(?::=|=>|\?=|=(?![=~]))|:[ ]?(?:str|string)[ ]=|(?<=["'])[ ]value=)
      | (?P<paired>(?<=["']),[ ]?(?=["'])|\r?\n[ ]{{1,24}}value:)
      | (?-x:{ASIDE})
        (?: (?P<colon>[ ]?(?::(?!:|//)|：)\**|[ ](?:[|–—→]|->?)(?=[ ]))
          | (?P<said>[ ]{CHANGED}(?=[ ]) | [是为は는][:：]?
                   | (?:[ ](?:is|was|will[ ]be|should[ ]be|remains|es|est|ist|lautet|é|to)|['’]s)
                     (?:[ ](?:now|still|just|actually|currently))?(?:[ ]{CHANGED})?(?::|(?=[ ]))) )
      | (?P<tag>>(?=[^\s<]{{1,200}}</))
      | (?P<beside>[ \t])
    )[ \t]{{0,24}}+(?P<below>(?:[|>]-?)?(?:\r?\n){{1,2}}(?:```\w{{0,12}}\r?\n)?[ \t]{{0,24}}+)?
)"""
LABEL = KEYWORD + LINK
NAMED_AFTERWARDS = r" (?:as|is) (?:the|my|your|our|its) (?:[a-z]{1,12} )?$"
ENDS_THE_NAME = r"pass(?:word|phrase)(?: (?:for|to|on|and|now|when)\b|(?! ?\w))"
# `DB_PASSWORD_PROD` is a password still, unlike `PASSWORD_RESET_TIMEOUT`.
VARIANT = r"(?:[_-]?(?:prod(?:uction)?|stag(?:e|ing)|dev|test|qa|live|local|old|new|admin|root|db|value|r[ow]|\d+))*$"
# `password_file` and `token_id` name something about a secret.
ABOUT = r"""(?x)[_-](?:
    file|path|dir|ur[il]|ids?|name|arn|ref|env|var|hash|digest|sha\d*|md5|salt|fingerprint|type|len|length|size|count
  | field|label|header|prefix|policy|prompt|re|regex|pattern|format|version|stdin|endpoint|alias|hint|chars|pub|public
  | alg(?:orithm)?|method|scheme|mode|provider|backend
)(?![a-z])"""
WORD_START = r"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))"
# What, just before each keyword, makes it something else: a cache key, a page token.
NOT_SECRET = {
    "key": "public|pub|publishable|site|host|cache|primary|foreign|partition|sort|row|object|s3|idempotency|lookup"
    "|dedupe?|gpg|pgp|kms|project|issue|routing",
    "token": "public_?key|page|next|continuation|pagination|sync|cancellation|resume|design",
    "password": "hashed",
    "pin": "gpio",
}
BESIDE_A_LOGIN = r"(?i)\b(?:user(?:name)?|login)(?: ?[:=] ?| )\S+ (?:[/|] |and )?$"
GRANTS_ACCESS = r"(?:api|access|secret|private|account|auth|master|signing|encryption|license|subscription|app)[ _.-]?$"


def labelled_secrets(text: str, lower: str) -> Iterator[Span]:
    read_to = 0
    if not (present := [needle for needle in NEEDLES if needle in lower]):
        return
    for at in sorted(at for needle in present for at in occurrences(lower, needle)):
        if at >= read_to and (label := _label_at(text, lower, at)) and (span := secret_after(label, text)):
            yield span
            read_to = span.end
    for at in occurrences(lower, " pass") if "password" in lower or "passphrase" in lower else ():
        if pattern(ENDS_THE_NAME).match(lower, at + 1):
            naming = pattern(NAMED_AFTERWARDS).search(line_before(lower, at + 1, 24))
            if naming and (span := secret_before(text, at + 1 - len(naming[0]))):
                yield span


def _label_at(text: str, lower: str, at: int) -> Label | None:
    found = pattern(LABEL).match(lower, at)
    if not found or pattern(ABOUT).search(found["suffix"]):
        return None
    # Most mentions are followed by an ordinary short word, which only a password could be.
    if found["beside"] and pattern(r"[a-z]{0,11}(?:\s|$)").match(text, found.end()) and "-" not in text[at - 1 : at]:
        return None
    before = line_before(text, at, 48)
    link = next(name for name in ("assigned", "paired", "colon", "said", "tag", "beside") if found[name])
    written = text[at : found.end()]
    kind = _kind(found["word"], before, written)
    if not kind or not _can_announce(link, before, written):
        return None
    if not pattern(VARIANT).match(found["suffix"]) and kind in ("password", "pin"):
        kind = "secret"
    return Label(kind, before, written, link, found.end(), bool(found["below"]))


def _can_announce(link: str, before: str, written: str) -> bool:
    if link == "paired":  # setenv("DB_PASSWORD", …), and not a list of field names
        return written[:2].isupper() and ("\n" in written or bool(pattern(r"""\(["']\w*$""").search(before)))
    if link == "said" and written.endswith(" to "):  # and not `send the password to …`
        return bool(pattern(r"(?i)\b(?:(?:re)?set|(?:chang|updat|rotat)ed?)\b").search(before + written))
    if link == "colon" and pattern(r"://\w*$").search(before):  # a URL's user name
        return False
    if "|" in written and link == "colon":  # the first cell of a row, and not a column's heading
        return before.count("|") <= 1
    return True


def _kind(word: str, before: str, label: str) -> str | None:
    written = label[: len(word)]
    lead = before[-16:].lower()
    word = "key" if word == "keys" else word
    if "[redacted " in before and pattern(r"\[redacted [a-z-]*$").search(before):
        return None
    if word in NOT_SECRET and pattern(rf"{WORD_START}(?i:{NOT_SECRET[word]})[ _.-]?$").search(before[-16:]):
        return None
    if word == "key" and pattern(GRANTS_ACCESS).search(lead):
        return "api-key"
    # Short words also end others: bypass, monkey, spin.
    ends_another_word = before[-1:].isalpha() and not (before[-1].islower() and written[0].isupper())
    if len(word) <= 5 and word.isascii() and word != "token" and ends_another_word:
        return None
    if word == "key":
        return "api-key" if written.isupper() and before.endswith("_") else "key"
    if word in ("token", "secret"):
        return word
    if word.startswith("pin"):
        return "pin" if written.startswith("PIN") or word == "pin code" else None
    if word == "passe":
        return "password" if lead.endswith("mot de ") else None
    # Tests pass, and a compiler makes a pass.
    if word == "pass" and not before.endswith(("_", ".", "--")) and not pattern(BESIDE_A_LOGIN).search(before):
        return "password" if not before.strip() and label.startswith(("pass:", "Pass:", "pass=", "PASS=")) else None
    return "secret" if word.startswith(("auth", "cred")) else "password"
