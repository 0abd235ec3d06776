"""The real Claude Code. Inside the `with` block, `claude` on PATH is that client, logged in with a dummy token."""

import json

from tests.support.real_clients import CLIENTS, RealClient

CLIENT = CLIENTS / "node_modules" / ".bin" / "claude"
LOGIN = "dummy-login"


class RealClaude(RealClient):
    def __init__(self, folder, monkeypatch, server):
        super().__init__(CLIENT, "CLAUDE_CONFIG_DIR", folder, monkeypatch, server)

    def __enter__(self):
        super().__enter__()
        self._monkeypatch.setenv("ANTHROPIC_BASE_URL", self.server.url)
        self._monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", LOGIN)
        # On a busy machine it would start without a server that is still loading.
        self._monkeypatch.setenv("MCP_CONNECT_TIMEOUT_MS", "60000")
        self._monkeypatch.setenv("CLAUDE_CODE_MCP_STARTUP_WAIT_MS", "60000")
        return self

    def write_settings(self, settings):
        (self.config / "settings.json").write_text(json.dumps(settings))

    def log_out(self):
        self._monkeypatch.delenv("CLAUDE_CODE_OAUTH_TOKEN")

    def transcripts(self):
        return sorted(self.config.glob("projects/**/*.jsonl"))
