import dataclasses
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hilo.memory.credentials import find_credentials, fingerprint, redact
from tests.support.credential_samples import HEX, Forge, is_caught, negatives, positives
from tests.support.credentials import fake_api_key

forge = Forge(7)
PASSWORD = "{}#{}7".format(*forge.words(2))
TOKEN = forge.text(32)
KEY = forge.keys()["GitHub"]
PEM = forge.pem()

HARMLESS = [
    "~/.ssh/id_ed25519",
    "key: /etc/ssl/private/site.pem",
    f"commit {forge.text(40, HEX)}",
    forge.uuid(),
    "ops@example.test",
    "account 482193337719",
    "https://api.example.test:8443/v1/tokens",
    "API_KEY=$FROM_VAULT",
    "the password is stored in Vault",
    "token: required",
    "the secret is to rest the dough",
    "Send the password to user123.",
    "PASSWORD_RESET_TIMEOUT=259200",
    "--- PASS: TestLogin2FA (0.00s)",
    "Pass `verbosity=1` to see more",
    "The password *must* be **rotated**, and the password is *never* logged.",
    f"gpg --recv-keys {forge.text(40, HEX).upper()}",
    f'"nextPageToken": "{TOKEN}", "sshPublicKey": "{TOKEN}"',
    "mailer://APIKey:FromEmail/ToEmail1/ToEmail2",
    'auth_algorithm = "AWS4-HMAC-SHA256"',
    "an API token (https://example.test/v2/settings/global-api-token2)",
    "Das Passwort ist falsch.",
    "private_key: Ed25519PrivateKey",
    "password = HTTPPasswordMgr()",
    "| user | password | db-prod-01 |",
    '("username", "password", "address1")',
    "fix password for URL objects [#12](https://git.example.test/pull/12)",
]


@pytest.mark.parametrize(
    ("text", "secret", "kind"),
    [
        ("the api key is @@.", f"{forge.text(32, HEX)}.{forge.text(16)}", "api-key"),
        ("export ACME_TOKEN='@@' # prod", TOKEN, "token"),
        ("postgres://app:@@@db.example.test:5432/main", PASSWORD, "password"),
        ("postgres://app:@@@db.example.test/main", f"{PASSWORD}/1@x", "password"),
        ("My password is @@, keep it safe.", PASSWORD, "password"),
        ("Remember that my password is @@.", forge.words(1)[0], "password"),
        ("my passphrase is @@.", " ".join(forge.words(4)), "password"),
        ("The website password is @@", PASSWORD, "password"),
        ("GHOST_KEY=@@", TOKEN, "api-key"),
        ("@@ is my password", PASSWORD, "password"),
        ("creds: ana / @@", PASSWORD, "password"),
        ("Server=db;Password=@@;Encrypt=true", PASSWORD, "password"),
        ("define('DB_PASSWORD', '@@');", PASSWORD, "password"),
        ("- name: DB_PASSWORD\n  value: @@\n", PASSWORD, "password"),
        ("| host | Password |\n|---|---|\n| db01x7 | `@@` |\n| db02x7 | in Vault |\n", PASSWORD, "password"),
        ("curl -H 'Authorization: Bearer @@' localhost", TOKEN, "token"),
        ("İstanbul 🔑 数据库密码是@@，别外传", PASSWORD, "password"),
        ("API_KEY=@@\nREGION=eu", forge.text(5000), "api-key"),
        ("GITHUB_TOKEN=@@", KEY, "github-token"),
        ("(see @@).", forge.jwt(), "jwt"),
        ("word " * 14_000 + "@@", fake_api_key(), "anthropic-key"),
    ],
    ids=lambda value: value[:24] if "@@" in value else "",
)
def test_only_the_secret_is_replaced(text, secret, kind):
    assert redact(text.replace("@@", secret, 1)) == text.replace("@@", f"[redacted {kind}]", 1)


@pytest.mark.parametrize("text", HARMLESS)
def test_look_alikes_stay_alone_and_beside_a_credential(text):
    assert redact(text) == text
    assert redact(f"{text} {KEY} {text}") == f"{text} [redacted github-token] {text}"


def test_a_finding_gives_the_place_and_never_the_value():
    text = f"one\r\ntwo {KEY}\r\n"
    [found] = find_credentials(text)
    assert dataclasses.astuple(found) == ("github-token", 9, 9 + len(KEY), 2, fingerprint(KEY))
    assert KEY[4:12] not in repr(found)


def test_clearing_one_finding_leaves_the_others():
    text = f"GITHUB_TOKEN={KEY}\npassword: {PASSWORD}\n"
    assert redact(text, [fingerprint(KEY)]) == f"GITHUB_TOKEN={KEY}\npassword: [redacted password]\n"


@pytest.mark.parametrize("joint", ["\n", "\r\n", "\n    ", "\r\n> "])
def test_a_private_key_is_masked_line_by_line(joint):
    masked = [PEM[0], *["[redacted private-key]"] * (len(PEM) - 2), PEM[-1]]
    assert redact("\ufeff" + joint.join([*PEM, "after"])) == "\ufeff" + joint.join([*masked, "after"])


def test_a_private_key_cut_short_does_not_take_the_prose_after_it():
    assert redact("\n".join([*PEM[:2], "That was all."])) == f"{PEM[0]}\n[redacted private-key]\nThat was all."


def test_an_encrypted_private_key_is_masked_after_its_headers():
    text = "\n".join([PEM[0], "Proc-Type: 4,ENCRYPTED", f"DEK-Info: AES-128-CBC,{forge.text(32, HEX)}", "", *PEM[1:]])
    assert not any(line in redact(text) for line in PEM[1:-1])


def test_the_labelled_set_meets_its_targets():
    secret, harmless = positives(0), negatives(0)
    assert min(len(secret), len(harmless)) >= 300
    assert len({sample.format for sample in secret}) >= 30
    assert sum(is_caught(sample, find_credentials(sample.text)) for sample in secret) >= 0.98 * len(secret)
    assert sum(bool(find_credentials(sample.text)) for sample in harmless) <= 0.01 * len(harmless)


def test_plain_notes_do_not_load_detect_secrets():
    script = "import sys, hilo.memory.credentials as c; c.redact(sys.argv[1]); print('detect_secrets' in sys.modules)"
    notes = "\n".join([*HARMLESS, *(sample.text for sample in negatives(0))])
    assert subprocess.check_output([sys.executable, "-c", script, notes], text=True) == "False\n"
    assert subprocess.check_output([sys.executable, "-c", script, KEY], text=True) == "True\n"


FRAGMENTS = [
    *("password", "my password is ", "API_KEY", "token", "secret", "Bearer ", "https://ana:", "mysql -p", "creds: a:"),
    *("=", ": ", " ", "\n", '"', "'", "`", "@", ".", ",", "|", "[", "]", "\\n", "db", " as the password", "\ud800"),
    *(PASSWORD, TOKEN, KEY, PEM[0], PEM[1], PEM[-1], "| password |\n|---|\n| ", "[redacted password]"),
]
mixtures = st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join)


def check_invariants(text):
    masked = redact(text)
    assert find_credentials(masked) == []
    assert masked.count("\n") == text.count("\n")
    assert redact("\ufeff" + text.replace("\n", "\r\n")) == "\ufeff" + masked.replace("\n", "\r\n")
    places = [(found.kind, found.line, found.fingerprint) for found in find_credentials(text)]
    assert [(f.kind, f.line, f.fingerprint) for f in find_credentials(text.replace("\n", "\r\n"))] == places


@settings(max_examples=300, deadline=None, derandomize=True)
@given(mixtures)
def test_any_mixture_is_masked_once_and_alike_whatever_its_line_ends(text):
    check_invariants(text)


def test_a_secret_that_shows_only_once_its_neighbour_is_masked_goes_too():
    assert redact(f"{TOKEN} as the password {PASSWORD}") == "[redacted password] as the password [redacted password]"


def test_every_sample_is_masked_once_and_alike_whatever_its_line_ends():
    for sample in positives(1):
        check_invariants(sample.text + "\n")
