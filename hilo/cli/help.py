"""What is added to the help that the parser writes: examples, and plain names for values."""

from typing import Any

# In an order in which they can be run, each building on those before.
EXAMPLES = """\
hilo demo --keep
hilo agent add coder
hilo agent set coder connection=extractive
hilo config set daily_tokens=500000
hilo setup --yes --no-service
hilo connect claude-code --dry-run
hilo connect claude-code
hilo source add codex ~/.codex/sessions --since 30d
hilo consolidate --dry-run
hilo consolidate
hilo backfill --since 90d --dry-run
hilo remember "We deploy on Tuesdays, never on Fridays."
hilo remember --kind preference "Use pnpm, not npm."
hilo search "when do we deploy"
hilo search pnpm --limit 3 --json
hilo recall "can we deploy on Friday?" --explain
hilo read MEMORY.md
hilo read MEMORY.md:1-5
hilo why MEMORY.md:1
hilo review
hilo review --project general --json
hilo log -n 5
hilo log MEMORY.md
hilo diff
hilo diff 2
hilo undo --dry-run
hilo undo 2
hilo revise MEMORY.md:1 "# What coder knows"
hilo forget "Use pnpm" --dry-run
hilo forget "Use pnpm"
hilo forget --list
hilo unforget
hilo status
hilo status --agent coder --json
hilo usage --days 7
hilo context --sections profile,lessons
hilo handover write --objective "Fix the login" --next "Run the tests"
hilo domain add ops "Deploys, servers and incidents"
hilo backup --out ~/backups
hilo disconnect claude-code
hilo uninstall --dry-run
""".splitlines()
_VALUE_NAMES = {"int": "N", "Path": "PATH", "list[Path]": "PATH"}


def complete_help(command: Any, words: str) -> None:
    """Finish the help of `hilo WORDS` and of its subcommands."""
    if lines := [f"  {line}" for line in EXAMPLES if f"{line} ".startswith(f"hilo {words} ")]:
        # The parser does not rewrap a paragraph that starts with a backspace.
        command.epilog = "\n".join(["\b", "Examples:" if len(lines) > 1 else "Example:", *lines])
    # Left alone, the parser shows Python's types, such as <list[str]>.
    for parameter in command.params:
        if parameter.param_type_name == "argument":
            parameter.metavar = parameter.metavar or parameter.name.upper()
            parameter.display_type_rich = lambda **_: None
        elif not (parameter.is_flag or parameter.metavar):
            parameter.metavar = _VALUE_NAMES.get(parameter.bare_type(), "TEXT")
    for name, subcommand in getattr(command, "commands", {}).items():
        complete_help(subcommand, f"{words} {name}")
