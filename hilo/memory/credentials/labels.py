"""Find the words that announce a secret: `DB_PASSWORD=…`, `"apiKey": "…"`, `--token …`, `my password is …`."""

from collections.abc import Iterator

from hilo.memory.credentials.labelled import Label, secret_after
from hilo.memory.credentials.scanning import Span, line_before, occurrences, pattern

FOREIGN_PASSWORDS = ("contraseña", "senha", "kennwort", "wachtwoord", "пароль", "密码", "パスワード", "비밀번호")
NEEDLES = ("pass", "pw", "secret", "token", "key", "auth", "cred", "pin", *FOREIGN_PASSWORDS)
KEYWORD = (
    r"(?P<word>pass(?:wor[dt]|wd|[ _-]?phrase|code|e)?|pwd?|secret|token|key|auth|cred(?:entials?|s)|pin(?: code)?|"
    + "|".join(FOREIGN_PASSWORDS)
    + r")(?P<suffix>(?:[_-][a-z0-9]{1,12}){0,2}\d?)(?![a-z0-9_])"
)
ASIDE = r"(?: (?:for|to|of|on|at|de|del|du|für|da|do) (?:[^\s:=]{1,60} ){0,4}?[^\s:=]{1,60}?| \([^()\r\n]{1,40}\))??"
LINK = rf"""(?x:
    (?:\\?["']\]?|[`*]{{1,2}})?
    (?: (?P<assigned>[ \t]{{0,24}}(?::=|=>|\?=|=(?![=~]))|:[ ]?(?:str|string)[ ]=|(?<=["'])[ ]value=)
      | (?-x:{ASIDE})
        (?: (?P<colon>[ ]?(?::(?!:)|：)\**|[ ](?:[|–—→]|->?)(?=[ ]))
          | (?P<said>(?:[ ](?:is|was|will[ ]be|should[ ]be|remains|es|est|ist|lautet|é|to)|['’]s)
                     (?:[ ](?:now|still|just|actually|currently))?(?:[ ](?:(?:re)?set|changed|rotated)[ ]to)?(?::|(?=[ ]))
                   | [ ](?:(?:has[ ]been[ ])?(?:re)?set|(?:has[ ]been[ ])?changed|rotated)[ ]to(?=[ ]) | [是为は는][:：]?) )
      | (?P<tag>>(?=[^\s<]{{1,200}}</))
      | (?P<beside>[ ])
    )[ \t]{{0,24}}+(?P<below>(?:[|>]-?)?(?:\r?\n){{1,2}}(?:```\w{{0,12}}\r?\n)?[ \t]{{0,24}}+)?
)"""
# `password_file` and `token_id` name something about a secret.
ABOUT = r"""(?x)[_-](?:
    file|path|dir|ur[il]|ids?|name|arn|ref|env|var|hash|digest|sha\d*|md5|salt|fingerprint|type|len|length|size|count
  | field|label|header|prefix|policy|prompt|re|regex|pattern|format|version|stdin|endpoint|alias|hint|chars|pub|public
)(?![a-z])"""
NOT_SECRET = r"""(?x)(?:
    public|pub|publishable|site|host|cache|primary|foreign|partition|sort|row|object|s3|idempotency|lookup|dedup\w*|gpg
  | pgp|kms|page|next|continuation|pagination|sync|cancel\w*|resume|design|hashed|encrypted|project|issue|routing
)[ _.-]?$"""
GRANTS_ACCESS = r"(?:api|access|secret|private|account|auth|master|signing|encryption|license|subscription|app)[ _.-]?$"


def labelled_secrets(text: str, lower: str) -> Iterator[Span]:
    read_to = 0
    for at in sorted(at for needle in NEEDLES for at in occurrences(lower, needle)):
        if at >= read_to and (label := _label_at(text, lower, at)) and (span := secret_after(label, text)):
            yield span
            read_to = span.end


def _label_at(text: str, lower: str, at: int) -> Label | None:
    found = pattern(KEYWORD + LINK).match(lower, at)
    if not found or pattern(ABOUT).search(found["suffix"]):
        return None
    before = line_before(text, at, 48)
    kind = _kind(found["word"], before, text[at : at + len(found["word"])])
    if not kind:
        return None
    link = next(name for name in ("assigned", "colon", "said", "tag", "beside") if found[name])
    return Label(kind, before, text[at : found.end()], link, found.end(), bool(found["suffix"]), bool(found["below"]))


def _kind(word: str, before: str, written: str) -> str | None:
    lead = before[-16:].lower()
    if pattern(NOT_SECRET).search(lead) or pattern(r"\[redacted [a-z-]*$").search(before):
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
    if word == "pass" and not before.endswith(("_", ".", "--")) and not pattern(r"(?i)user|login").search(before):
        return "secret"
    return "secret" if word.startswith(("auth", "cred")) else "password"
