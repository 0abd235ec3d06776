"""Tell `my password is swordfish` from `my password is wrong`, where only the words themselves differ."""

from hilo.memory.credentials.needles import pattern

GRAMMAR = """(?x)(?:
    a|an|the|this|that|these|those|my|your|our|his|her|its|their|it|i|you|we|they|is|are|was|be|been|has|have|not|no
  | yes|in|on|at|to|of|for|from|by|with|without|as|and|or|but|if|when|what|whatever|where|which|so|too|very|still|now
  | never|always|only|just|also|under|inside|via|per|up|out|over|there|here|must|should|will|can|may|do|does|than|any
  | some|all|one|both|more|less|most|quite|pretty|way|about|else|again|enter|please|see|ask|use|like|below|above|then
)$"""
# What is said about a password, the types it is declared with, and what examples put in its place.
DESCRIPTION = """(?x)(?:
    \\w{3,}(?:ed|ing|ly|ble|ive|ous|ful|less|tion|sion|ary|ory|ent|ant|ical|ness)
  | \\w*(?:pass(?:word|wd|phrase|code)?|pwd|pw|secret|token|key|auth|cred(?:ential)?)s?(?:_\\w+)?|(?:pass|pw)\\w*
  | (?:in|un|non)?(?:correct|valid|set|known|safe|secure|sent|given|clear|used)|wrong|right|empty|blank|weak|strong|long
  | short|fine|okay|ok|good|bad|great|old|new|same|stale|gone|lost|stolen|broken|hidden|shown|written|forgotten|taken
  | chosen|kept|read|reset|ready|done|due|easy|hard|simple|complex|random|unique|private|public|local|static|dynamic
  | optional|default|plain|plaintext|cleartext|elsewhere|somewhere|anything|nothing|something|enough|better|best|worse
  | none|null|nil|true|false|undefined|str|string|text|bytes|bytearray|bool|boolean|int|integer|number|char|varchar
  | object|value|field|input|prompt|stdin|hash|data|name|user|username|login|email|admin|root|guest|test|demo|foo|bar
  | baz|foobar|postgres|mysql|redis|vault|keychain|keyring|bitwarden|lastpass|keepass|bcrypt|scrypt|todo|tbd|auto|off
  | manual|generic|numeric|alphanumeric|lowercase|uppercase|unicode|ascii|mine|yours|personal|confidential|critical
  | essential|crucial|vital|internal|external|global|implicit|explicit|obsolete|legacy|standard|normal|similar|awful
  | insufficient|overdue|inadequate|adequate|garbage|rubbish|trivial|common|terrible|live|dead|later|today|tomorrow
  | write|skip|keep|omit|require|allow|deny|include|ignore|callback|option|options|match|policy|change|error|type|self
  | bogus|sample|basic|cached|ours|theirs|unclear|unsure|fresh|current|secondary|mismatch|intact|worthless|weird
)$"""


def is_arbitrary_word(value: str) -> bool:
    """One word, or a few joined by hyphens, that says nothing about a password and so is likely to be one."""
    if len(value) < 5 or not pattern(r"[^\W\d_]+(?:-[^\W\d_]+)*!*$").match(value) or max(value) > "\u024f":
        return False
    words = value.lower().rstrip("!").split("-")
    if len(words) >= 3:
        return is_passphrase(" ".join(words))
    return not any(pattern(GRAMMAR).match(word) or pattern(DESCRIPTION).match(word) for word in words)


def is_passphrase(value: str) -> bool:
    """Three or more words with no grammar between them."""
    words = value.lower().split()
    if len(words) < 3 or not all(word.isalnum() for word in words):
        return False
    if any(pattern(GRAMMAR).match(word) for word in words):
        return False
    described = sum(bool(pattern(DESCRIPTION).match(word)) for word in words)
    return described <= len(words) // 4 + (len(words) > 3) and not words[0].endswith(("ed", "ly"))
