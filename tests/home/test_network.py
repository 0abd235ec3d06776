"""Each HTTP client goes through the environment's proxy, and names a setting that it cannot use."""

import os
import ssl
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from hilo.actions.runs.consolidate import start
from hilo.consolidate import runs
from hilo.consolidate.connections.checks import check_connection
from hilo.consolidate.halts import Halt
from hilo.errors import HiloError
from hilo.formation import by_model
from hilo.home.main_node import MainNode
from hilo.index.local_embedder import LocalEmbedder
from hilo.index.openai_embedder import OpenAIEmbedder
from hilo.updates.channel import Channel
from tests.conftest import CLOSED_PORT
from tests.support.anthropic_server import AnthropicServer, Reply
from tests.support.chat_servers import chat_agent
from tests.support.conversations import say
from tests.support.embeddings import EmbeddingServer
from tests.support.homes import make_agent
from tests.support.openai_server import ChatReply, OpenAIServer
from tests.support.proxies import Proxy
from tests.support.releases import LocalChannel, wheel

# Only the proxy is ever asked for this name.
REMOTE = "http://far.invalid"
FACT = "Invoices go out on the third of each month."
DECISION = '{"save": "user", "recall": true}'
# Those that do not wait and try again.
QUICK_CLIENTS = ["chat decision", "claude decision", "chat doctor", "claude doctor", "embedder", "updates"]


@pytest.fixture(autouse=True)
def no_network_settings(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith("SSL_CERT_"):
            monkeypatch.delenv(name)


def consolidating(agent):
    say(agent, FACT)
    if errors := start(agent).errors:
        raise HiloError(errors[0], "")


@pytest.fixture(params=["chat consolidation", "claude consolidation", *QUICK_CLIENTS])
def client(request, home, tmp_path, monkeypatch):
    """A server's address, and a function that does some work with that server as REMOTE."""
    if request.param == "embedder":
        with EmbeddingServer() as server:
            yield server.url, lambda: OpenAIEmbedder(home, f"{REMOTE}/v1", "small", "NO_KEY").embed_query("tea")
    elif request.param == "updates":
        with closing(LocalChannel(tmp_path)) as channel:
            channel.publish(wheel(tmp_path, "hilo", "99.0", {}))
            yield channel.url, lambda: Channel(home, REMOTE, channel.root)
    else:
        provider, job = request.param.split()
        with OpenAIServer() if provider == "chat" else AnthropicServer() as server:
            if provider == "chat":
                agent = chat_agent(home, server, base_url=f"{REMOTE}/v1", decision_model="tiny")
            else:
                monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-key")
                agent = make_agent(home, semantic=False, base_url=REMOTE, decision_model="tiny")
            if job == "decision":
                server.default = ChatReply(text=DECISION) if provider == "chat" else Reply(text=DECISION)
            work = {
                "consolidation": lambda: consolidating(agent),
                "decision": lambda: by_model.ask(agent, FACT, 20),
                "doctor": lambda: check_connection(agent),
            }
            yield server.url, work[job]


@pytest.mark.parametrize(("variable", "scheme"), [("ALL_PROXY", "socks5"), ("http_proxy", "http")])
def test_a_proxy_is_used_and_a_refused_login_is_named(client, monkeypatch, variable, scheme):
    url, work = client
    with Proxy(url, "me:hush") as proxy:
        monkeypatch.setenv(variable, f"{scheme}://me:hush-wrong@{proxy.address}")
        with pytest.raises(HiloError, match=f"proxy in {variable} wants a login") as raised:
            work()
        assert "hush" not in str(raised.value)

        monkeypatch.setenv(variable, f"{scheme}://me:hush@{proxy.address}")
        work()
    assert set(proxy.asked) == {"far.invalid"}


def test_an_unusable_setting_is_named_without_its_password(client, monkeypatch, tmp_path):
    url, work = client
    (tmp_path / "empty.pem").write_text("no certificate")
    with Proxy(url) as proxy:
        proxy.speaks_socks = False
        for variable, value in (
            ("ALL_PROXY", "socks://me:hush@127.0.0.1:9"),
            ("https_proxy", "http://me:hush/1@127.0.0.1:9"),
            ("HTTP_PROXY", "me:hush@127.0.0.1:99999"),
            ("HTTP_PROXY", "http://me:hush@"),
            ("all_proxy", f"socks5://me:hush@{proxy.address}"),
            ("SSL_CERT_FILE", str(tmp_path / "missing.pem")),
            ("SSL_CERT_FILE", str(tmp_path / "empty.pem")),
        ):
            with monkeypatch.context() as patch, pytest.raises(HiloError, match=variable) as raised:
                patch.setenv("all_proxy" if variable == "SSL_CERT_FILE" else variable, CLOSED_PORT)
                patch.setenv(variable, value)
                work()
            assert "hush" not in str(raised.value)


@pytest.mark.parametrize("client", QUICK_CLIENTS, indirect=True)
def test_a_proxy_that_is_down_is_named(client, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", CLOSED_PORT)

    with pytest.raises(HiloError, match="through the proxy in HTTP_PROXY"):
        client[1]()


def test_the_models_download_names_a_proxy_that_it_cannot_use(monkeypatch, tmp_path):
    monkeypatch.setenv("HILO_MODEL_CACHE", str(tmp_path))
    monkeypatch.setenv("ALL_PROXY", "socks://me:hush@127.0.0.1:9")

    with pytest.raises(HiloError, match="ALL_PROXY is no proxy address"):
        LocalEmbedder("some/model").prepare()


def test_a_local_embedder_and_the_main_node_are_reached_directly(home, monkeypatch, tmp_path):
    monkeypatch.setenv("ALL_PROXY", "socks://127.0.0.1:9")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))
    with EmbeddingServer() as embeddings, OpenAIServer() as node:
        assert OpenAIEmbedder(home, embeddings.url, "small", "NO_KEY").embed(["tea"]).shape == (1, 256)
        assert MainNode(node.url, "token", None, False).ask("/me") == node.listing.body


def self_signed(file, host):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string(f"CN={host}")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    certificate = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(host)]), False)
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(certificate.sign(key, hashes.SHA256()).public_bytes(pem) + secret)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)
    return context


@pytest.mark.parametrize("host", ["far.invalid", "localhost"])
def test_an_untrusted_certificate_needs_the_owner_until_it_is_named(home, db, monkeypatch, tmp_path, host):
    server = OpenAIServer()
    server._server.socket = self_signed(tmp_path / "own.pem", host).wrap_socket(server._server.socket, server_side=True)
    with server, Proxy(server.url) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", f"http://{proxy.address}")
        agent = chat_agent(home, server, base_url=f"https://{host}:{server._server.server_port}/v1")
        with pytest.raises(HiloError, match="SSL_CERT_FILE"):
            consolidating(agent)
        assert runs.open_run(db, agent.name).halt is Halt.OWNER

        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "own.pem"))
        assert start(agent).outcome == "saved"
