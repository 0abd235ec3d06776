"""Secrets known by their place in a URL, an HTTP header or a command line."""

import base64
from collections.abc import Callable, Iterator
from typing import NamedTuple

from hilo.memory.credentials.needles import Span, line_before, occurrences, pattern
from hilo.memory.credentials.values import is_stand_in, looks_chosen, looks_generated, looks_like_password

TOKEN = r"(?P<secret>[\w+/~=-]++(?:[.:|][\w+/~=-]++)*+)"
LOGIN = r"[\w.@+-]{1,60}+(?: / |:(?!//))(?P<secret>[^\s\"'`]{5,100}[^\s\"'`.,;)])"
ARGUMENT = r"""["']?(?P<secret>(?<=")[^"\s]{1,200}+(?=")|(?<=')[^'\s]{1,200}+(?=')|[^\s"'`]{5,200}+)"""


def _is_basic_login(value: str) -> bool:
    try:
        login = base64.b64decode(value + "==").decode()
    except ValueError:
        return False
    user, _, password = login.partition(":")
    return ":" in login and login.isprintable() and looks_like_password(password or user)


def _is_token(value: str) -> bool:
    return looks_generated(value[:200])


class Carrier(NamedTuple):
    """`shape` is tried where `needle` occurs, if the line so far holds `after`. It cannot match without `needs`.

    A needle that is common in prose comes with a narrower `sign` for the sieve, which every match of `shape` holds.
    """

    kind: str
    needle: str
    shape: str
    accepts: Callable[[str], bool]
    after: str = ""
    needs: str = ""
    sign: str = ""


CARRIERS = (
    # People paste passwords unescaped, so the last @ ends one. Digits and a slash are a port and a path.
    Carrier(
        "password",
        "://",
        r"""://[^\s:/?#\[\]"'<>]{0,100}+:(?!\d{1,5}[/?#,])(?P<secret>(?:(?!://)[^\s"`]){1,300}?)"""
        r"""@(?=[\w.:,${}\[\]%<>-]{1,200}+(?![@\w!#^&*+=~]))""",
        looks_like_password,
        needs="@",
        sign=r"://\S*@",
    ),
    Carrier(
        "token",
        "://",
        r"://(?P<secret>[\w-]{20,200}+):?@(?![\w.-]{0,60}sentry)",
        _is_token,
        r"https?$",
        "@",
        r"://\S*@",
    ),
    Carrier("webhook", "hooks.slack.com/", r"[a-z.]+/[a-z]+/(?:[A-Z0-9]{1,20}/){1,3}(?P<secret>\w+)", _is_token),
    Carrier("webhook", "/api/webhooks/", r"/api/webhooks/\d{1,24}/(?P<secret>[\w-]+)", _is_token),
    Carrier(
        "signature",
        "sig",
        r"(?i)(?<=[?&;-])sig(?:nature)?=(?P<secret>[\w%+/-]{24,}+=*)",
        bool,
        r"https?://|[?&]",
        "=",
        "sig(?:nature)?=",
    ),
    Carrier("token", "bearer", rf"(?i)bearer[ \t]{{1,4}}{TOKEN}", _is_token),
    Carrier("password", "basic ", r"(?i)basic (?P<secret>[A-Za-z0-9+/]{8,400}+=*)", _is_basic_login, "auth"),
    Carrier(
        "token",
        "authorization",
        rf"""(?i)authorization["'\]]{{0,2}} ?[:=,] ?["']?(?:[a-z-]{{3,16}} )?{TOKEN}""",
        _is_token,
    ),
    Carrier("cookie", "sess", r"(?i)sess[\w.-]{0,20}=(?P<secret>[\w%+/.:=-]{16,}+)", bool, "cookie", sign=r"sess\S*="),
    Carrier("cookie", "sid=", r"(?i)sid=(?P<secret>[\w%+/.:=-]{16,}+)", bool, "cookie"),
    Carrier("password", " -u", rf""" -u ?["']?[^\s:"']{{1,100}}+:{ARGUMENT}""", looks_like_password, r"\bcurl\b|^\s*$"),
    Carrier(
        "password", " --user", rf""" --user[ =]["']?[^\s:"']{{1,100}}+:{ARGUMENT}""", looks_like_password, r"\bcurl\b"
    ),
    Carrier("password", " -p", f" -p{ARGUMENT}", looks_like_password, r"\b(?:mysql(?:dump|admin)?|mariadb) [^|;&]*$"),
    Carrier(
        "password",
        " -p",
        f" -[pP] {ARGUMENT}",
        looks_like_password,
        r"sshpass$|\b(?:login|mongo\w*|sqlcmd)(?: |$)(?!.*\bssh )[^|;&]*$",
    ),
    Carrier("password", " -a ", f" -a {ARGUMENT}", looks_like_password, r"redis-cli[^|;&]*$"),
    Carrier("password", "cred", rf"(?i)cred(?:ential)?s(?::| are:?) {LOGIN}", looks_chosen, sign="cred(?:ential)?s"),
    Carrier("password", "login", rf"(?i)login(?::| is| with) {LOGIN}", looks_chosen, sign="login(?::| is| with)"),
    Carrier(
        "password",
        "auth",
        rf"""(?i)auth ?=? ?\(["'][^"'\s]{{1,60}}["'], ?(?=["']){ARGUMENT}""",
        looks_chosen,
        sign=r"auth[ =]*\(",
    ),
    Carrier("password", "identified by", rf"(?i)identified by (?=['\"]){ARGUMENT}", looks_like_password),
)
SIGN = "|".join(it.sign or it.needle for it in CARRIERS)


def carried_secrets(text: str, lower: str) -> Iterator[Span]:
    for carrier in [it for it in CARRIERS if it.needle in lower and it.needs in lower]:
        read_to = 0
        for at in occurrences(lower, carrier.needle):
            if at < read_to or not (found := pattern(carrier.shape).match(text, at)):
                continue
            read_to = found.end()
            if carrier.after and not pattern(carrier.after).search(line_before(lower, at, 200)):
                continue
            if not is_stand_in(found["secret"][:200]) and carrier.accepts(found["secret"]):
                yield Span(carrier.kind, *found.span("secret"))
