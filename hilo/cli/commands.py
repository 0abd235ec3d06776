"""The list of commands. It imports nothing, so that every start and `hilo --help` are quick."""

# The headings and the order of `hilo --help`. Each command has its place in `hilo.cli`, and a line of up to 63
# characters. The place is a function, a Typer with help (it has subcommands), or one without that holds the command.
GROUPS = {
    "Everyday": {
        "status": ("status:status_command", "Show whether memory is working, and what needs you"),
        "search": ("search:search_command", "Search notes and conversations, as an agent does"),
        "read": ("memories:app", "Print a note, some of its lines, or a cited message"),
        "remember": ("memories:app", "Save a fact, a decision or a preference now"),
        "forget": ("forget:app", "Take a fact out of the notes, and keep it out"),
        "consolidate": ("consolidate:consolidate_command", "Turn new conversations into notes now"),
        "ui": ("console:ui_command", "Open the console in a browser"),
    },
    "Set up": {
        "setup": ("setup:setup_command", "Connect your hosts, and make their history searchable"),
        "demo": ("demo:demo_command", "See Hilo work on a sample week, with no key"),
        "init": ("home:init_command", "Make the home, the folder where Hilo keeps everything"),
        "agent": ("agents:app", "Add, list, change and remove agents"),
        "connect": ("connect:app", "Connect a host, such as Claude Code, Codex or Cursor"),
        "disconnect": ("connect:app", "Disconnect a host, and keep the notes"),
        "daemon": ("daemon:app", "Run Hilo in the background"),
        "doctor": ("daemon:doctor_command", "Check the set-up, and say how to fix what is wrong"),
        "config": ("home:config_app", "Show and change this computer's settings"),
        "key": ("keys:app", "Store API keys for the daemon"),
        "completion": ("completion:completion_command", "Print a script that completes commands in your shell"),
        "uninstall": ("setup:uninstall_command", "Disconnect every host and remove the service"),
    },
    "Review and correct": {
        "review": ("review:app", "List stale, repeated and contradictory notes"),
        "log": ("history:app", "List the changes to the notes"),
        "diff": ("history:app", "Show a change line by line"),
        "why": ("history:app", "Show who wrote a line, and the words it rests on"),
        "undo": ("history:app", "Take back a change or a whole run"),
        "revise": ("memories:app", "Replace a memory, some lines or a whole note"),
        "unforget": ("forget:app", "Restore what was forgotten"),
        "recent": ("memories:app", "List the newest memories saved with `remember`"),
        "lessons": ("memories:app", "List the lessons, strongest first"),
        "scan": ("scan:scan_command", "Find credentials in the notes"),
        "purge": ("purge:app", "Erase a text for good, history included"),
    },
    "Sessions": {
        "context": ("session:app", "Print what a session starts with"),
        "recall": ("session:app", "Print what an agent is shown with a prompt"),
        "handover": ("handovers:app", "Pass the current task to another session or host"),
        "identity": ("identity:app", "Write the text that every session gets word for word"),
        "chat": ("session:app", "Start or resume Claude Code as an agent"),
        "mcp": ("search:mcp_command", "Serve an agent's memory over MCP"),
    },
    "Conversations and runs": {
        "conversation": ("conversations:app", "List, read and remove what was said and done"),
        "source": ("sources:app", "Choose the transcripts that an agent learns from"),
        "capture": ("sources:capture_command", "Store what is new in the transcripts"),
        "backfill": ("consolidate:backfill_command", "Turn older conversations into notes"),
        "run": ("runs:app", "Inspect runs, and recover one that failed"),
        "usage": ("status:usage_command", "Show the tokens used and their estimated cost"),
        "report": ("status:report_command", "Print the morning report on every agent"),
    },
    "Organise the notes": {
        "project": ("projects:app", "List, rename, merge and exclude projects"),
        "domain": ("domains:app", "Say what belongs in each top-level folder"),
        "classify": ("domains:classify_command", "File notes into the folders that they fit"),
        "graph": ("graph:graph_command", "Show how the notes are linked"),
        "relink": ("graph:relink_command", "Refresh the link graph, and list broken links"),
        "index": ("search:index_command", "Refresh the search index"),
    },
    "Share": {
        "workspace": ("shares:workspace_app", "Share notes among several agents"),
        "user": ("shares:user_app", "Share one person's notes with chosen agents"),
        "computer": ("computers:app", "Add and look after other computers"),
        "join": ("computers:join_command", "Join this computer to a main node"),
        "serve": ("computers:serve_command", "Serve the API and MCP to other computers"),
    },
    "Back up and update": {
        "backup": ("backup:app", "Write the home to one verified archive"),
        "restore": ("backup:app", "Restore a home from an archive"),
        "update": ("updates:update_command", "Install the newest signed release"),
        "publish": ("updates:publish_command", "Sign a release for others to install"),
    },
}
PLACES = {name: place for group in GROUPS.values() for name, (place, _) in group.items()}
# The daemon's standby runs these. They only read, so one that it leaves unfinished can be run again.
EVERYDAY = (
    *("status", "search", "read", "log", "diff", "why", "recent", "lessons", "context", "usage", "completion"),
    *("agent list", "agent show", "conversation list", "conversation show", "project list"),
)
# These wait by design, or give the terminal to another program.
_OWN_THE_TERMINAL = ("chat", "daemon run", "identity edit", "join", "key set", "mcp", "serve", "ui")
_OVERVIEW = """\
Usage: hilo [OPTIONS] COMMAND [ARGS]...

  Long-term memory for AI agents that their owner can read, trust and undo.

  New here? Run `hilo setup`. `hilo COMMAND --help` says more.

Options:
  --home DIR  Hilo's folder. Default: HILO_HOME, else ~/.hilo.
  --version   Print the version.
  -h, --help  Show this message and exit.

{}

  Exit codes: 0 done (warnings included), 1 failed, 2 wrong usage, 3 paused by
  a token cap or usage limit."""


def overview() -> str:
    width = max(map(len, PLACES))
    sections = (
        "\n".join([f"{title}:", *(f"  {name:{width}}  {summary}" for name, (_, summary) in group.items())])
        for title, group in GROUPS.items()
    )
    return _OVERVIEW.format("\n\n".join(sections))


def named_in(words: list[str]) -> list[str]:
    """The words from the command's name on."""
    skipped = 2 if words[:1] == ["--home"] else 1 if words and words[0].startswith("--home=") else 0
    return words[skipped:]


def is_everyday(words: list[str]) -> bool:
    return _is_among(EVERYDAY, words)


def owns_the_terminal(words: list[str]) -> bool:
    return _is_among(_OWN_THE_TERMINAL, words)


def _is_among(names: tuple[str, ...], words: list[str]) -> bool:
    return any(" ".join(named_in(words)[:length]) in names for length in (1, 2))
