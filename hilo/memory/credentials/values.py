"""Judge a value by its looks: a stand-in, a generated key, a chosen password or plain language."""

from hilo.memory.credentials.needles import pattern
from hilo.memory.credentials.words import is_arbitrary_word

STAND_IN = r"""(?x)
    \$(?:[{(]|[A-Z_][A-Z0-9_]*(?:$|[^\w$@!#%^&*])|[a-z_]+\d?$|\d$|env:)   # a shell variable
  | \$(?:2[abxy]?|[156y]|apr1|argon2\w*|scrypt|pbkdf2[\w-]*)\$ | (?:pbkdf2_)?sha\d+[$:] | ENC[\[(]   # a hash
  | \{[{%] | [#]?\{[^{}]*\}$ | \^?\[\S+\][+*]$ | %\( | %\w+%$ | %[sdr]\b | <[^<>]*(?:>$|>\W) | <[\w-]+$
  | \[[^\[\]]*\]$ | \[redacted
  | 0x[0-9a-fA-F]{40}$ | .*&(?:\#x?\w+|quot|lt|gt)(?:;|$)   # an account's address, markup
  | @\w+@$ | __\w+__$ | [!&*]{1,2}[A-Za-z_]+$ | --?[a-z][a-z-]*$ | :[a-z]+:`
  | (?:~|\.\.?)/ | /[\w.-]+$(?<![\w]{16}) | /[a-z._-]+/ | /(?:Users|Volumes|Library)/ | [A-Za-z]:\\   # a path
  | [\w./-]+\.(?:pem|key|p12|pfx|jks|crt|pub|json|ya?ml|toml|txt|env|md|py|js|ts|sh|conf|cfg|ini|gpg|kdbx|html)$
  | [a-z]+(?:[_.-][a-z]+)*(?:/[a-z]+(?:[_.-][a-z]+)*\d?)+/?(?:[#]\w+)?$
  | [(<]?[a-z][a-z0-9+]*:// | (?:arn|urn|vault|env|file|keychain|ssm|secret):   # an address
  | [\w.+-]+@[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,}$
  | [A-Z]+\d?(?:_[A-Z]+\d{0,3})+$   # the name of a variable
"""
FILLER = r"""(?xi)
    x{5} | ^x+$ | \*{3} | \.{3} | … | •{3} | example | placeholder | redacted | change[_-]?(?:me|this|it)
  | replace[_-]?(?:me|with|this) | (?:^|[_ -])(?:your|dummy|fake|sample|insert)[_ -] | [_-]here$
  | ^your(?:pass|api|secret|token|key) | abcdefghij | 0123456789 | 1234567890 | 0{10} | \{\w*\} | \$\{
"""
CODE = r"""(?x)
    [(\[{*&]* [A-Za-z_$]\w*+
    (?: (?:(?:\??\.|::|->)[A-Za-z_]\w*+)+ (?:$|[(\[,)])
      | [(\[<] (?:$|["'(\[{)\]*:]|-?\d{1,4}(?:$|[,:)\]])|[A-Za-z_.][\w.]*+(?:$|[,()\[\]>=])) )
  | \w+(?:Key|Token|Secret|Auth|Password|Credentials?|Str|String)(?:[A-Z][a-z]*)?$
  | \(\?[:P<!=]   # a regular expression
"""
TECHNICAL_TERM = r"""(?xi)
    (?: (?:sha|md|aes|rsa|utf|base|argon|pbkdf|hmac|oauth|pkcs|x|ed|hs|rs|es|u?int|tls|ipv|fido|wpa|rot|latin|iso|rfc
          |scram-sha|hmac-sha|chacha)[#_.-]?\d+[a-z]{0,2}(?:[_-]\w+)*
      | 1password\d? | 2fa[a-z-]*
      | [\d+-]+-?(?:char|digit|bit|byte|day|hour|word|month|letter)[a-z-]* | \d+(?:ms|[smhd]|px)
      | \d{4}-\d\d-\d\d\S* | v?\d+(?:\.\d+)+ | (?-i:[A-Z]{2,8})-\d{1,5} | [a-z]+['’][a-z]{1,2}
    )$
"""
PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
WORD = r"(?![a-f]+$)(?!.*[^aeiouyAEIOUY]{5})(?=.*[aeiouyAEIOUY])(?:[A-Za-z][a-z]{2,}|[A-Z]{5,})$"
HEX_OR_UUID = r"(?i)[0-9a-f]{16,}$|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$"


def is_stand_in(value: str) -> bool:
    """A placeholder, a variable, a path or an address: something that points to a secret and is none."""
    return bool(pattern(STAND_IN).match(value) or pattern(FILLER).search(value))


def is_dummy_key(key: str) -> bool:
    """A documentation key such as `ghp_xxxx…`. Stricter than `is_stand_in`: a long real key holds short words."""
    return bool(
        pattern(r"(?i)x{8}|0{12}|example|placeholder|redacted|[_-]your[_-]|abcdefghij").search(key)
        or len(set(key[-16:])) < 3
        or pattern(r"(?:[_.-]?(?:[a-z]{1,15}|[A-Z]{1,15})\d{0,4}(?![A-Za-z0-9])|[_.-]\d{1,4}\b)++$").match(key)
    )


def is_code(value: str) -> bool:
    return bool(pattern(CODE).match(value)) and not _is_scrambled(pattern(r"[(\[]").split(value)[0])


def is_hex_or_uuid(value: str) -> bool:
    return bool(pattern(HEX_OR_UUID).match(value))


def looks_generated(value: str) -> bool:
    """Whether a value is long, and spelled as no person or identifier would spell it."""
    if len(value) < 12 or len(set(value)) < 6 or not pattern(r"(?a)[\w+/=.~:|!@#$%^&*()-]+$").match(value):
        return False
    if is_hex_or_uuid(value):
        return len(value) >= 20 and not value.isdigit()
    return _is_scrambled(value) and not pattern(TECHNICAL_TERM).match(value)


def looks_chosen(value: str) -> bool:
    """Whether a value mixes letters with digits or symbols, as password rules demand."""
    if len(value) < 6 or " " in value or pattern(TECHNICAL_TERM).match(value):
        return False
    mixed = pattern(r"[^\W\d_]").search(value) and pattern(r"\d|[!@#$%^&*+?~=]\w|\w[@#$%^&]").search(value)
    return bool(mixed) or _is_scrambled(value)


def looks_like_password(value: str) -> bool:
    """A lenient test for places that hold only passwords, such as a URL. Examples' placeholders fail it."""
    if looks_chosen(value) or looks_generated(value):
        return True
    if len(value) < 4 or pattern(TECHNICAL_TERM).match(value):
        return False
    return is_arbitrary_word(value.replace("_", "-")) or bool(pattern(r"\d{6,}$|[A-Za-z]+\d+$").match(value))


def _is_scrambled(value: str) -> bool:
    """Some stretch keeps switching between lower case, upper case and digits, or has too few vowels to be words."""
    for part in pattern(r"[A-Za-z0-9]{8,}").findall(pattern(r"[+/]").sub("", value)):
        if part.isdigit() or _is_made_of_words(part):
            continue
        if len(pattern(PIECE).findall(part)) >= 4 or (len(part) >= 16 and pattern(r"(?i)[^aeiouy]{5}").search(part)):
            return True
    return False


def _is_made_of_words(value: str) -> bool:
    """True of `getOAuth2AccessToken`, `Ed25519PrivateKey` and `sk-learn-compatible-api`."""
    pieces = pattern(PIECE).findall(value)
    words = [piece for piece in pieces if pattern(WORD).match(piece)]
    scraps = [piece for piece in pieces if piece not in words]
    return sum(map(len, words)) >= 0.45 * len(value) and len(scraps) <= min(len(words) + 1, 3) and _has_vowels(words)


def _has_vowels(words: list[str]) -> bool:
    letters = "".join(words).lower()
    return sum(map(letters.count, "aeiouy")) >= 0.22 * len(letters) and sum(map(letters.count, "jqxz")) <= 1
