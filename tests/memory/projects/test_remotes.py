import pytest

from hilo.memory.projects.remotes import normalised


@pytest.mark.parametrize(
    "url",
    [
        "git@github.com:acme/web.git",
        "https://github.com/acme/web",
        "https://GitHub.com/acme/web.git/",
        "ssh://git@ssh.github.com:443/acme/web.git",
        "git+ssh://github.com/acme/web",
        "https://robin:heron@github.com/acme/web.git",
        "https://robin:he/r@o#n?@github.com/acme/web.git",
        "https://github.com/acme/web.git?private_token=her@on",
        "gcrypt::https://heron@github.com/acme/web",
        "github.com/acme/web",
    ],
)
def test_a_remote_has_one_spelling_with_no_credentials(url):
    assert normalised(url) == "github.com/acme/web"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("git@ssh.dev.azure.com:v3/acme/shop/web", "https://acme@dev.azure.com/acme/shop/_git/web"),
        ("ssh://git@git.acme.example:7999/shop/web.git", "https://git.acme.example/scm/shop/web.git"),
        ("file:///srv/git/web.git", "/srv/git/web/.git"),
    ],
)
def test_a_services_two_addresses_are_one_remote(one, other):
    assert normalised(one) == normalised(other) != ""


@pytest.mark.parametrize("url", ["", "web", "ext::ssh -i key host %S web", "https://a/\nb", "https://a/" + "b" * 3_000])
def test_anything_else_is_no_remote(url):
    assert normalised(url) == ""
