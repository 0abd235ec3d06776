import gc

import pytest

from hilo.home import sdks


def test_the_collector_runs_again_after_an_import_that_fails():
    with pytest.raises(ImportError):
        sdks.load("no_such_sdk")
    assert gc.isenabled()


def test_certificates_are_read_once_and_again_when_others_are_chosen(tmp_path, monkeypatch):
    first = sdks.tls_context()
    assert sdks.tls_context() is first
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    chosen = sdks.tls_context()
    assert chosen is not first
    assert chosen.check_hostname and chosen.get_ca_certs() == []
