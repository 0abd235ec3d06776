"""The text of a systemd user unit and of a launchd agent."""

import plistlib
from collections.abc import Mapping, Sequence

_UNIT = """\
[Unit]
Description=Hilo: long-term memory for AI agents
StartLimitIntervalSec=0

[Service]
ExecStart={command}
{environment}
Restart=on-failure
RestartSec=10
# The daemon ends its own children, so that a batch stops cleanly.
KillMode=mixed
TimeoutStopSec=30
UMask=0077

[Install]
WantedBy=default.target
"""


def systemd_unit(command: Sequence[str], environment: Mapping[str, str]) -> bytes:
    program, *arguments = command
    # systemd expands $NAME in arguments, but not in the program's path or in Environment.
    words = [program, *(argument.replace("$", "$$") for argument in arguments)]
    variables = (f"Environment={_quoted(f'{name}={value}')}" for name, value in environment.items())
    return _UNIT.format(command=" ".join(map(_quoted, words)), environment="\n".join(variables)).encode()


def launchd_agent(label: str, command: Sequence[str], environment: Mapping[str, str]) -> bytes:
    return plistlib.dumps(
        {
            "Label": label,
            "ProgramArguments": list(command),
            "EnvironmentVariables": dict(environment),
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            # Any other type has its CPU and disk throttled, and hooks wait for the daemon's answers.
            "ProcessType": "Interactive",
            "ExitTimeOut": 30,
            "Umask": 0o077,
        }
    )


def _quoted(word: str) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "%": "%%", "\n": "\\n", "\r": "\\r"}
    return f'"{word.translate(str.maketrans(escapes))}"'
