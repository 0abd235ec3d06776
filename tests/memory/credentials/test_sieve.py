import pytest

from hilo.memory import credentials
from hilo.memory.credentials import carriers, redact, sieve
from tests.support.credential_samples import Forge, negatives, positives

SECRET = "{}#{}7".format(*Forge(7).words(2))


def redacted(texts, monkeypatch, *, sifted):
    monkeypatch.setattr(sieve, "CHARS_WORTH_LOADING", 0 if sifted else float("inf"))
    return list(map(redact, texts))


@pytest.mark.parametrize("spelling", [str, str.upper, str.title, lambda text: text.replace("i", "İ")])
def test_the_sieve_changes_no_result(monkeypatch, spelling):
    texts = [spelling(it.text) for it in (*positives(3), *negatives(3))]
    assert redacted(texts, monkeypatch, sifted=True) == redacted(texts, monkeypatch, sifted=False)


@pytest.mark.parametrize(
    "text",
    [
        "amqp://bob:@@@db.test",
        "https://a.test/?sig=" + "/".join(Forge(7).text(9) for _ in range(3)),
        "Cookie: sessionid=" + "a1." * 9,
        "creds are bob:@@",
        "login with bob / @@",
        "login ıs bob / @@",
        "auth=('bob', '@@')",
        "Use @@ as the password.",
        "| Name | Password |\n|---|---|\n| bob | @@ |\n",
        "\ud83d password=@@",
        "ПАРОЛЬ: @@",
    ],
)
def test_a_short_secret_that_only_one_sign_announces_is_masked(monkeypatch, text):
    (masked,) = redacted([text.replace("@@", SECRET, 1)], monkeypatch, sifted=True)
    assert "[redacted" in masked


def test_a_needle_that_serves_as_its_own_sign_is_plain_text_to_the_engine():
    assert not any(set(it.needle) & set("\\[](){}|?*+^$") for it in carriers.CARRIERS if not it.sign)


def test_prose_is_spared_the_rules(monkeypatch):
    monkeypatch.setattr(sieve, "CHARS_WORTH_LOADING", 0)
    assert credentials._SIEVE.rules_out("The author keeps spinning up a session to see the design at https://a.test.")
