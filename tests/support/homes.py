"""Small builders for homes, agents and notes."""

from pathlib import Path

from hilo.home.settings import AgentSettings
from hilo.home.settings_file import render, with_changes
from hilo.memory.agent import Agent

MODEL_CACHE = Path(__file__).parents[2] / ".cache" / "models"
MODEL_VARIABLES = ("ANTHROPIC", "CLAUDE", "OPENAI", "CODEX")


def make_agent(home, name="scout", **changes):
    """An agent with an empty tree, or the same agent with new settings."""
    folder = home.agents_folder / name
    (folder / "memory").mkdir(parents=True, exist_ok=True)
    (folder / "agent.yaml").write_text(render(with_changes(AgentSettings, {"timezone": "UTC", **changes})))
    return Agent.load(home, name)


def write_notes(tree, notes):
    """Write notes as their owner would: straight to the files."""
    for path, content in notes.items():
        file = tree.memory / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
