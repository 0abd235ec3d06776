"""The tables of commands and settings in docs/reference, made from the code. `make reference` writes them."""

from pathlib import Path

from typer.main import get_command

from hilo.cli.commands import GROUPS
from hilo.cli.parser import app
from hilo.home.settings import AgentSettings, NodeSettings

DOCS = Path(__file__).parents[2] / "docs"
MARK = "<!-- `make reference` writes the rest of this page. -->\n"
_SHARED_OPTIONS = {"--home", "--agent", "--json", "--yes", "--help"}


def commands(group=None, prefix="hilo"):
    """Every command that can be run, by its words."""
    for name, command in (group or get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
        elif not command.hidden:
            yield f"{prefix} {name}", command


def _row(*cells):
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |\n"


def _command_tables():
    return "\n".join(_command_table(title, names) for title, names in GROUPS.items())


def _command_table(title, names):
    rows = [f"## {title}\n\n", _row("Command", "What it does", "Options"), "|---|---|---|\n"]
    for words, command in commands():
        if words.split()[1] not in names:
            continue
        options = []
        for parameter in command.params:
            if parameter.param_type_name == "argument":
                name = parameter.metavar + "..." * (parameter.nargs != 1)
                words += f" {name}" if parameter.required else f" [{name}]"
            elif not _SHARED_OPTIONS.intersection(parameter.opts) and not parameter.hidden:
                options += [f"`{name}`" for name in parameter.opts if name.startswith("--")]
        rows.append(_row(f"`{words}`", command.help.partition("\n\n")[0], " ".join(options)))
    return "".join(rows)


def _settings_table(title, kind):
    rows = [f"## {title}\n\n", _row("Key", "Default", "Meaning"), "|---|---|---|\n"]
    for key, value, meaning in kind().described():
        default = "the machine's" if key == "timezone" else "" if value in ("null", "[]") else f"`{value}`"
        rows.append(_row(f"`{key}`", default, meaning))
    return "".join(rows)


def pages():
    settings = [
        _settings_table("An agent: agent.yaml", AgentSettings),
        _settings_table("The node: config.yaml", NodeSettings),
    ]
    for name, tables in (("reference/commands.md", _command_tables()), ("reference/settings.md", "\n".join(settings))):
        introduction = (DOCS / name).read_text(encoding="utf-8").partition(MARK)[0]
        yield DOCS / name, f"{introduction}{MARK}\n{tables}"


if __name__ == "__main__":
    for file, text in pages():
        file.write_text(text, encoding="utf-8")
