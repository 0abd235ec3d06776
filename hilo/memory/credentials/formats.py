"""Keys that their issuer made recognisable, wherever they stand."""

import importlib
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from hilo.memory.credentials.needles import Span, pattern, run_end
from hilo.memory.credentials.values import is_dummy_key

KEY_CHARACTER = r"[A-Za-z0-9_-]"
LONGEST_CHECKED = 600
# Every format holds this many key characters in a row, which few words do.
SHORTEST_RUN = 20
SIGN = f"(?-i:{KEY_CHARACTER}){{{SHORTEST_RUN}}}"


class Format(NamedTuple):
    """A kind of key. `opening` is how it starts; a detect-secrets `plugin`, if named, must accept it too."""

    kind: str
    opening: str
    plugin: str = ""


# Importing detect-secrets takes longer than a search, so each opening is narrow enough that plain notes never load it.
FORMATS = (
    Format("artifactory-token", r"AKCp\w{20}", "artifactory.ArtifactoryDetector"),
    Format("aws-key", r"(?:AKIA|ASIA|ABIA|ACCA|A3T[A-Z0-9])[A-Z0-9]{16}\b", "aws.AWSKeyDetector"),
    Format("discord-token", r"[MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27}", "discord.DiscordBotTokenDetector"),
    Format("github-token", r"gh[pousr]_\w{20}", "github_token.GitHubTokenDetector"),
    Format(
        "gitlab-token",
        r"(?:gl(?:pat|dt|ft|soat|rt|cbt|imt|ptt|agent|oas)-|GR1348941)[\w-]{20}",
        "gitlab_token.GitLabTokenDetector",
    ),
    Format("jwt", r"eyJ[\w=-]{8,500}+\.[\w-]{2}", "jwt.JwtTokenDetector"),
    Format("mailchimp-key", r"[0-9a-f]{32}-us\d\d?\b", "mailchimp.MailchimpDetector"),
    Format("pypi-token", r"pypi-AgE[\w-]{20}", "pypi_token.PypiTokenDetector"),
    Format("sendgrid-key", r"SG\.[\w-]{22}\.", "sendgrid.SendGridDetector"),
    Format("slack-token", r"xox[abposr]-\d[\w-]{15}", "slack.SlackDetector"),
    Format("square-secret", r"sq0csp-[\w-]{20}", "square_oauth.SquareOAuthDetector"),
    Format("stripe-key", r"[rs]k_live_\w{20}", "stripe.StripeDetector"),
    Format("telegram-token", r"\d{8,10}:AA[\w-]{33}", "telegram_token.TelegramBotTokenDetector"),
    Format("twilio-key", r"SK[0-9a-f]{32}\b", "twilio.TwilioKeyDetector"),
    # Formats that detect-secrets lacks, or knows only in an older form or beside a label.
    Format("age-key", r"AGE-SECRET-KEY-1[A-Z0-9]{50}"),
    Format("anthropic-key", r"sk-ant-[\w-]{20}"),
    Format("api-key", r"sk-(?:[a-z0-9]{1,10}-){0,2}(?:[A-Za-z0-9]{20}|(?=[\w-]{0,30}[A-Z])[\w-]{40})"),
    Format("atlassian-token", r"ATATT3[\w-]{40}"),
    Format("databricks-token", r"dapi[0-9a-f]{32}\b"),
    Format("digitalocean-token", r"do[opr]_v1_[0-9a-f]{64}"),
    Format("docker-token", r"dckr_[po]at_[\w-]{24}"),
    Format("doppler-token", r"dp\.(?:pt|st|sa|ct)\.(?:[\w-]{1,35}\.)?[A-Za-z0-9]{40}"),
    Format("github-token", r"github_pat_\w{40}"),
    Format("google-key", r"AIza[\w-]{35}|GOCSPX-[\w-]{24}|ya29\.[\w.-]{30}"),
    Format("grafana-token", r"glsa_\w{32}|glc_eyJ\w{30}"),
    Format("groq-key", r"gsk_[A-Za-z0-9]{40}"),
    Format("huggingface-token", r"hf_[A-Za-z0-9]{34}"),
    Format("linear-key", r"lin_api_[A-Za-z0-9]{32}"),
    Format("notion-token", r"(?:ntn|secret)_[A-Za-z0-9]{43}"),
    Format("npm-token", r"npm_[A-Za-z0-9]{36}"),
    Format("perplexity-key", r"pplx-[A-Za-z0-9]{40}"),
    Format("replicate-token", r"r8_[A-Za-z0-9]{37}"),
    Format("shopify-token", r"shp(?:at|ca|pa|ss)_[0-9a-f]{32}"),
    Format("slack-token", r"xapp-\d-[\w-]{30}|xoxe[.-][\w.-]{30}|xoxc-\d[\w-]{30}"),
    Format("stripe-key", r"(?:[rs]k_test|whsec)_[A-Za-z0-9]{24}"),
    Format("supabase-key", r"sbp_[0-9a-f]{40}|sb_secret_[\w-]{24}"),
    Format("tailscale-key", r"tskey-[a-z]{3,8}-[\w-]{24}"),
    Format("vault-token", r"hv[sbr]\.[\w-]{24}"),
    Format("xai-key", r"xai-[A-Za-z0-9]{60}"),
)


def formatted_keys(text: str) -> Iterator[Span]:
    done_to = 0
    for run_start, stop in _long_runs(text):
        # A prefix such as `SG.` or a bot's number stands just before the run.
        at = max(done_to, run_start - 48)
        while at < stop and (opening := _openings().search(text, at, stop + 80)) and opening.start() < stop:
            form = next(form for form in FORMATS if pattern(f"(?a){form.opening}").match(text, opening.start()))
            head = text[opening.start() : opening.start() + LONGEST_CHECKED]
            key = head[: _key_end(head, len(opening[0]))]
            at = opening.start() + len(key)
            if _is_key(form, key):
                at = _key_end(text, opening.end())
                yield Span(form.kind, opening.start(), at)
            done_to = at


def _long_runs(text: str) -> Iterator[tuple[int, int]]:
    shape = text.encode("ascii", "replace").translate(_shapes())
    needle = b"k" * SHORTEST_RUN
    start = shape.find(needle)
    while start >= 0:
        end = shape.find(b" ", start)
        end = len(shape) if end < 0 else end
        yield start, end
        start = shape.find(needle, end)


@cache
def _shapes() -> bytes:
    return bytes(ord("k" if chr(byte).isalnum() or chr(byte) in "_-" else " ") for byte in range(256))


@cache
def _openings() -> re.Pattern[str]:
    # A key starts a word, or follows an escape (`\n`, `%3D`) or the `/bot` of Telegram's addresses.
    boundary = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[23][0-9A-F])|(?<=/bot))"
    return re.compile(f"{boundary}(?:{'|'.join(form.opening for form in FORMATS)})", re.ASCII)


def _key_end(text: str, at: int) -> int:
    """Issuers lengthen their keys, so take the whole word. A dot belongs to it unless it ends a sentence or a name."""
    at = run_end(text, at, KEY_CHARACTER)
    while part := pattern(rf"(?:\.|=+)(?![a-z]{{1,12}}(?![\w-])){KEY_CHARACTER}{{2,}}").match(text, at):
        at = part.end()
    return at


def _is_key(form: Format, key: str) -> bool:
    if is_dummy_key(key):
        return False
    return not form.plugin or any(rule.search(key) for rule in _plugin_rules(form.plugin))


@cache
def _plugin_rules(plugin: str) -> tuple[re.Pattern[str], ...]:
    """Only a plugin's patterns are used; its `verify`, which would call the issuer, never is."""
    module, _, detector = plugin.partition(".")
    return tuple(getattr(importlib.import_module(f"detect_secrets.plugins.{module}"), detector).denylist)
