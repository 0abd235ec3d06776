"""What a program is for, as far as that decides whether to record it and whether its output may be kept."""

import re

from hilo.capture.steps.shell import Invocation


def _starts(*phrases: str) -> re.Pattern[str]:
    return re.compile(f"(?:{'|'.join(phrases)})(?: |$)", re.DOTALL)


_IDLE = _starts(r"cd|pushd|popd|pwd|sleep|wait|true|false|:|set|test|\[\[?|for|done|fi|case|esac|read|exit|clear|echo")
_READS = _starts(
    "cat|bat|nl|tac|head|tail|less|more|[ef]?grep|zgrep|zcat|rg|ag|ack|awk|cut|sort|uniq|tr|column|jq|yq|diff|cmp|comm",
    "strings|xxd|od|hexdump|base64|pdftotext|man|printf|printenv|history|get-content|select-string|type|tee",
    r"sed(?!.* (?:-\w*i|--in-place))",
    "git (?:diff|show|log|blame|grep|cat-file|reflog|shortlog|stash show|whatchanged)|gh pr diff",
    r"git config(?: --\w+)* (?:--list|-l|--get\S*|[\w.-]+$)",
)
_LISTS = _starts(
    "ls|ll|dir|tree|fd|stat|file|wc|du|which|whereis|realpath|readlink|basename|dirname|date|whoami|ps|pgrep",
    "get-childitem|get-location|find(?!.* -(?:delete|exec))",
    "git (?:status|ls-files|ls-tree|rev-parse|rev-list|merge-base|check-ignore|(?:stash|worktree) list)",
    r"git (?:branch|remote|tag)(?: (?:-[avrl]+|--show-current|--all|--list.*|get-url.*))*$",
    r"(?:gh \w+|launchctl|brew|pip3?|npm) list|docker (?:ps|images)",
)
# Memory that Hilo printed must not come back to it as something new.
_HILO = re.compile(r"(?:(?:uv|pipx|poetry) run |python[\d.]* -m )?hilo(?:-hook)?(?: |$)")
_FETCHES = _starts(
    "curl|wget|https?|xh|lynx|w3m|links|invoke-webrequest|invoke-restmethod|iwr|irm",
    r"gh (?:api|search|(?:issue|pr|repo|gist|release) view)|find",
    r"gh run view|(?:docker|docker compose|podman|kubectl) (?:logs|inspect|get|describe)|journalctl",
)
_SHOWS_SECRETS = re.compile(
    r"(?:op|pass|vault|security|gpg|sops|openssl) "
    r"|(?:[\w.-]+ ){0,3}(?:\w+[-_])*(?:tokens?|secrets?|password|credentials?)(?:[-_]\w+)*(?:\.sh)?(?: |$)"
)
_ECHOES_A_VALUE = re.compile(r"echo .*(?:\$(?!\?)|`)", re.DOTALL)
_INLINE_SCRIPT = re.compile(
    r"(?:^| )(?:python[\d.]*|node|deno|bun|tsx|ruby|perl|php|osascript)(?: -\S+)*(?: (?:-[cepr]|--eval|eval|-) | -$|$)"
)
_WRAPS_A_READER = re.compile(
    r"(?:ssh|docker|podman|kubectl|uv|poetry|doppler) .*\b(?:cat|head|tail|grep|env|printenv)\b"
)
_SHOWING = r"(?:show|print|dump|cat|view|read|display|fetch|scrape|tail|logs?)"
_RUNS_A_SCRIPT = r"(?:(?:uv|poetry|pipenv) run |(?:python[\d.]*|node|deno run|bun|tsx|ruby|perl|php|(?:ba|z)?sh) )*"
_SCRIPT = r"\.(?:sh|py|[cm]?[jt]s|rb|pl|php|ps1)"
_NAMED_TO_SHOW = _starts(
    rf"(?:{_RUNS_A_SCRIPT}(?:\S*/)?|(?:make|just|task|(?:npm|pnpm|yarn|bun)(?: run)?) )"
    rf"(?:\w+[-_:])*{_SHOWING}(?:[-_:]\w+)+(?:{_SCRIPT})?",
    rf"{_RUNS_A_SCRIPT}(?:\S*/)?(?:\w+[-_])*{_SHOWING}{_SCRIPT}",
    rf"(?:make|just|task|(?:npm|pnpm|yarn|bun)(?: run)?) (?:\w+[-_:])*{_SHOWING}",
    r"(?:docker|docker-compose|podman|kubectl|heroku|flyctl|fly|vercel|railway|pm2|aws|gcloud) .*\blogs",
)
_DOCUMENT = r"\S+\.(?:txt|md|log|csv|tsv|jsonl?|ya?ml|toml|ini|conf|env|html?|xml|pdf|docx|eml)|\.env\S*|https?://\S+"
_MAY_SHOW = _starts(
    rf"{_RUNS_A_SCRIPT}\S+{_SCRIPT}(?: \S+)*? (?:{_DOCUMENT})",
    r"(?:psql|mysql|mariadb|sqlite3|duckdb|mongosh) .*(?i:\bselect|\.dump|\.find\S*)",
    r"redis-cli|pg_dump|mysqldump|pandoc|xmllint|unzip -\w*[pc]|tar \w*-?\w*O\w*|(?:gunzip|gzip|zstd|xz) -\w*c\w*",
    r"aws s3 cp \S+ -|gsutil cat",
)


def only_looks(invocation: Invocation) -> bool:
    """Whether the invocation reads, lists or waits, and so is not worth a step by itself."""
    phrase = invocation.phrase
    writes = bool(invocation.targets) or (invocation.program == "tee" and bool(invocation.arguments))
    return not writes and any(kind.match(phrase) for kind in (_IDLE, _READS, _LISTS, _HILO))


def prints_contents(invocation: Invocation) -> bool:
    """Whether the output may hold a file, a page, a secret or a memory, and not only the program's own report."""
    phrase = invocation.phrase
    if _READS.match(phrase):
        return not invocation.is_piped_into and not invocation.targets
    kinds = (_HILO, _FETCHES, _SHOWS_SECRETS, _ECHOES_A_VALUE, _WRAPS_A_READER)
    return any(kind.match(phrase) for kind in kinds) or is_inline_script(invocation) or is_named_to_show(invocation)


def may_print_contents(invocation: Invocation) -> bool:
    """Like `prints_contents`, but also true of a query, and of a script that is given a document."""
    return prints_contents(invocation) or bool(_MAY_SHOW.match(invocation.phrase[:500]))


def is_named_to_show(invocation: Invocation) -> bool:
    """Whether a script's or a task's name says that it shows something, as `dump_config.py` and `make logs` do."""
    return bool(_NAMED_TO_SHOW.match(invocation.phrase[:200]))


def asks_for_a_version(invocation: Invocation) -> bool:
    return not {"--version", "-version", "version", "-V"}.isdisjoint(invocation.arguments) or invocation.arguments == (
        "-v",
    )


def is_inline_script(invocation: Invocation) -> bool:
    return bool(_INLINE_SCRIPT.search(invocation.phrase[:200])) and not asks_for_a_version(invocation)
