"""The console on a real port, and a real browser."""

import os
import re
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from html import unescape

import httpx2
import pytest

from hilo.actions.notes.search import WarmSearchers
from hilo.web.console.app import console_app
from hilo.web.console.guard import Access
from hilo.web.server import server_for

_QUIET = ("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-sync")


@contextmanager
def served(make_app):
    """In a thread of this process. Gives the port."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        server = server_for(make_app(port))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield port
        finally:
            server.should_exit = True
            thread.join()


class Visitor(httpx2.Client):
    def __init__(self, access):
        super().__init__(base_url=f"http://127.0.0.1:{access.port}", follow_redirects=True, verify=False, timeout=60)
        self.access = access

    def text(self, path, status=200, /, **query):
        response = self.get(path, params=query or None)
        assert response.status_code == status, response.text
        return response.text

    def submit(self, path, **fields):
        return self.post(path, data={"csrf": self.access.csrf} | fields)

    def confirm(self, page, path):
        hidden = re.findall(r'<input type="hidden" name="([^"]+)" value="([^"]*)"', page)
        return self.post(path, data={name: [unescape(v) for n, v in hidden if n == name] for name, _ in hidden})


@contextmanager
def console_of(home):
    access = Access(0)

    def app(port):
        access.port = port
        return console_app(home, access, warm)

    with closing(WarmSearchers()) as warm, served(app), Visitor(access) as visitor:
        visitor.get(access.url(access.token))
        yield visitor


@contextmanager
def ui_process():
    """The real command. Gives the address that it prints."""
    with subprocess.Popen(
        [sys.executable, "-m", "hilo", "ui", "--no-browser"], stdout=subprocess.PIPE, text=True
    ) as ui:
        try:
            yield ui.stdout.readline().strip()
        finally:
            ui.terminate()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    if not (program := next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)):
        assert not os.environ.get("HILO_REQUIRE_CLIENTS"), "there is no chromium on PATH"
        pytest.skip("there is no chromium on PATH")
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=program, args=_QUIET)) as it,
    ):
        yield it
