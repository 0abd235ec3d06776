"""Judge a value by its looks: a stand-in, a generated key, a chosen password or plain language."""

from itertools import pairwise

from hilo.memory.credentials.scanning import pattern

STAND_IN = r"""(?x)
    \$(?:[{(]|[A-Z_][A-Z0-9_]*(?:$|[^\w$@!#%^&*])|[a-z_]+\d?$|\d$|env:)   # a shell variable
  | \$(?:2[abxy]?|[156y]|apr1|argon2\w*|scrypt|pbkdf2[\w-]*)\$ | (?:pbkdf2_)?sha\d+[$:] | ENC[\[(]   # a hash
  | \{[{%] | [#]?\{[^{}]*\}$ | %\( | %\w+%$ | %[sdr]\b | <[^<>]*(?:>$|>\W) | <[\w-]+$ | \[[^\[\]]*\]$ | \[redacted
  | @\w+@$ | __\w+__$ | [!&*]{1,2}[A-Za-z_]+$ | --?[a-z][a-z-]*$ | :[a-z]+:`
  | (?:~|\.\.?)/ | /[\w.-]+$(?<![\w]{16}) | /[a-z._-]+/ | /(?:Users|Volumes|Library)/ | [A-Za-z]:\\   # a path
  | [\w./-]+\.(?:pem|key|p12|pfx|jks|crt|pub|json|ya?ml|toml|txt|env|md|py|js|ts|sh|conf|cfg|ini|gpg|kdbx|html)$
  | [a-z]+(?:[_.-][a-z]+)*(?:/[a-z]+(?:[_.-][a-z]+)*\d?)+/?(?:[#]\w+)?$
  | [a-z][a-z0-9+]*:// | (?:arn|urn|vault|env|file|keychain|ssm|secret):   # an address
  | [\w.+-]+@[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,}$
  | [A-Z]+\d?(?:_[A-Z]+\d{0,3})+$   # the name of a variable
"""
FILLER = r"""(?xi)
    x{5} | ^x+$ | \*{3} | \.{3} | … | •{3} | example | placeholder | redacted | change[_-]?(?:me|this|it)
  | replace[_-]?(?:me|with|this) | (?:^|[_ -])(?:your|dummy|fake|sample|insert)[_ -] | [_-]here$
  | ^your(?:pass|api|secret|token|key) | abcdefghij | 0123456789 | 1234567890 | 0{10} | \{\w*\} | \$\{
"""
CODE = r"""(?x)
    [(\[{*&]* [A-Za-z_$][A-Za-z_]*\d{0,3}(?:_[A-Za-z_]+\d{0,3})*
    (?: (?:(?:\??\.|::|->)[A-Za-z_]+\d{0,3}[A-Za-z_]*)+ (?:$|[(\[,)])
      | [(\[<] (?:$|["'(\[{)\]*]|-?\d{1,4}(?:$|[,:)\]])|[A-Za-z_.]+\d{0,3}(?:$|[,()\[\]>=])) )
"""
TECHNICAL_TERM = r"""(?xi)
    (?: (?:sha|md|aes|rsa|utf|base|argon|pbkdf|hmac|oauth|pkcs|x|ed|hs|rs|es|u?int|tls|ipv|fido|wpa|rot|latin|iso|rfc
          |scram-sha|hmac-sha|chacha)[#_.-]?\d+[a-z]{0,2}(?:[_-]\w+)*
      | 1password | [\d+-]+-?(?:char|digit|bit|byte|day|hour|word|month|letter)[a-z-]* | \d+(?:ms|[smhd]|px)
      | \d{4}-\d\d-\d\d\S* | v?\d+(?:\.\d+)+ | (?-i:[A-Z]{2,8})-\d{1,5} | [a-z]+['’][a-z]{1,2}
    )$
"""
HEX_OR_UUID = r"(?i)[0-9a-f]{16,}$|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$"


def is_stand_in(value: str) -> bool:
    """A placeholder, a variable, a path or an address: something that points to a secret and is none."""
    return bool(pattern(STAND_IN).match(value) or pattern(FILLER).search(value))


def is_dummy_key(key: str) -> bool:
    """A documentation key such as `ghp_xxxx…`. Stricter than `is_stand_in`: a long real key holds short words."""
    return bool(
        pattern(r"(?i)x{8}|0{12}|example|placeholder|redacted|[_-]your[_-]|abcdefghij").search(key)
        or len(set(key[-16:])) < 3
        or _is_made_of_words(key)
    )


def is_code(value: str) -> bool:
    return bool(pattern(CODE).match(value)) and not _is_scrambled(value)


def is_hex_or_uuid(value: str) -> bool:
    return bool(pattern(HEX_OR_UUID).match(value))


def looks_generated(value: str) -> bool:
    """Long, and spelled as no person or identifier would spell it."""
    if len(value) < 12 or len(set(value)) < 6 or not pattern(r"(?a)[\w+/=.~:|!@#$%^&*()-]+$").match(value):
        return False
    if is_hex_or_uuid(value):
        return not value.isdigit()
    return _is_scrambled(value) and not pattern(TECHNICAL_TERM).match(value)


def looks_chosen(value: str) -> bool:
    """Letters with digits or symbols among them, as password rules demand."""
    if len(value) < 6 or " " in value or pattern(TECHNICAL_TERM).match(value):
        return False
    mixed = pattern(r"[^\W\d_]").search(value) and pattern(r"\d|[!@#$%^&*+?~=]\w|\w[@#$%^&]").search(value)
    return bool(mixed) or _is_scrambled(value)


def _is_scrambled(value: str) -> bool:
    """Some stretch keeps switching between lower case, upper case and digits, or has too few vowels to be words."""
    for part in pattern(r"[A-Za-z0-9]{8,}").findall(pattern(r"[+/]").sub("", value)):
        if part.isdigit() or _is_made_of_words(part):
            continue
        switches = sum(_class_of(left) != _class_of(right) for left, right in pairwise(part))
        if switches >= 3 or (len(part) >= 16 and pattern(r"(?i)[^aeiouy]{6}").search(part)):
            return True
    return False


def _is_made_of_words(value: str) -> bool:
    """True of `getOAuth2AccessToken` and `sk-learn-compatible-api`."""
    words = pattern(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}(?![a-z])").findall(value)
    spoken = sum(len(word) for word in words if not pattern(r"(?i)[^aeiouy]{5}|^[^aeiouy]+$|q[^ul]").search(word))
    vowels = len(pattern(r"[aeiouyAEIOU]").findall(value))
    letters = len(pattern(r"[A-Za-z0-9]").findall(value))
    return spoken >= 0.7 * letters and vowels >= 0.24 * letters


def _class_of(character: str) -> int:
    return 0 if character.isdigit() else 1 if character.islower() else 2
