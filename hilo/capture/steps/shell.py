"""Taking a shell command apart: which programs it runs, and which of its text is the contents of a file."""

import re
from dataclasses import dataclass
from functools import cached_property

_MAX_SCANNED_CHARS = 8_000
# Past these, a word is taken for contents, and a list of files would crowd out the rest of the command.
_LONGEST_WORD, _MOST_LISTED = 300, 8
_HEREDOC = re.compile(r"""(?<!<)<<-?[ \t]*\\?(['"]?)([A-Za-z_][\w.-]*)\1""")
_HERE_STRING = re.compile(r"""@(['"])\r?\n.*?(?:\n\1@|\Z)""", re.DOTALL)
_QUOTED = r"""'[^']*+'?|"(?:[^"\\]|\\.)*+"?"""
_TOKEN = re.compile(
    rf"""(?P<joint>&&|\|\||\|&?|[;\n()]|&(?!>))|(?P<redirect>[\d&]?>>?(?:&[\d-])?|<+)"""
    rf"""|(?P<comment>\#[^\n]*+)|(?P<word>(?:{_QUOTED}|\\.|\$\([^()]*+\)|[^\s'"\\;&|()<>])++)""",
    re.DOTALL,
)
_BEFORE_THE_PROGRAM = re.compile(
    r"\w+=.*|-.*|\d+[smh]?|[{}!]|sudo|time|timeout|nohup|nice|env|command|exec|xargs|npx|bunx|uvx"
    r"|if|then|else|elif|do|while|until",
    re.DOTALL,
)
_OPTIONS_WITH_A_VALUE = ("-C", "-c", "-R", "--repo", "--git-dir", "--work-tree", "-n", "--namespace", "--context")
_SHELLS = ("sh", "bash", "zsh", "dash", "pwsh", "powershell")
_TAKES_A_MESSAGE = re.compile(r"\b(?:git|jj|hg|gh|glab)\b[^;&|]*\b(?:commit|tag|describe|(?:pr|mr) (?:create|edit))\b")
_WRITES_ITS_QUOTES = ("set-content", "add-content", "write-output", "apply_patch")


@dataclass(frozen=True)
class Invocation:
    """One program in a command line."""

    program: str
    arguments: tuple[str, ...]
    is_piped_into: bool
    # The files that its output is sent to.
    targets: tuple[str, ...]

    @cached_property
    def phrase(self) -> str:
        """The program and its arguments, without options that come before a subcommand: `git log -3`."""
        rest = list(self.arguments)
        while self.program in ("git", "gh", "kubectl") and rest and rest[0].startswith("-"):
            del rest[: 2 if rest[0] in _OPTIONS_WITH_A_VALUE else 1]
        return " ".join((self.program, *rest))


@dataclass(frozen=True)
class CommandLine:
    """A command on one line, in which `…` stands for any text that it wrote to a file or fed to a program."""

    text: str
    invocations: list[Invocation]
    message: list[str]
    # Whether the exit code may be that of a later program, such as `tail`, and not that of the one that matters.
    hides_failure: bool


def parse(command: str) -> CommandLine:
    script, message = _without_documents(command)
    script = script.replace("\\\n", " ")[:_MAX_SCANNED_CHARS]
    pipelines, joints = _pipelines(script)
    invocations, contents = list[Invocation](), list[re.Match[str]]()
    for pipeline in pipelines:
        found = [(_invocation(tokens, bool(place)), tokens) for place, tokens in enumerate(pipeline)]
        for place, (invocation, tokens) in enumerate(found):
            if inner := _script_of_shell(invocation):
                nested = parse(inner)
                invocations += nested.invocations
                if nested.text != " ".join(inner.split()):
                    contents += tokens[-1:]
                continue
            invocations.append(invocation)
            contents += _contents(invocation, tokens, feeds_another=place + 1 < len(found))
    for token in reversed(contents):
        script = f"{script[: token.start()]}…{script[token.end() :]}"
    one_line = re.sub(r"(?<![;&|{(\s])[ \t]*\n\s*", "; ", script.strip())
    return CommandLine(
        text=re.sub("…(?: …)+", "…", " ".join(one_line.split())),
        invocations=[it for it in invocations if it.program],
        message=message,
        hides_failure=bool(joints - {"&&", "(", ")"}),
    )


def _without_documents(command: str) -> tuple[str, list[str]]:
    """The command without its here-documents, and the lines of those that are a commit's or a request's message."""
    kept, message, ends = list[str](), list[str](), list[tuple[str, bool]]()
    for line in _HERE_STRING.sub("…", command.replace("\r\n", "\n")).split("\n"):
        if not ends:
            if "<<" in line:
                start = " ".join([*(it for it in kept[-3:] if it.endswith("\\")), line[:_MAX_SCANNED_CHARS]])
                last = re.split("&&|;", start.partition("<<")[0])[-1]
                ends = [(found[2], bool(_TAKES_A_MESSAGE.search(last))) for found in _HEREDOC.finditer(line)]
                line = _HEREDOC.sub(r"<<\2…", line)
            kept.append(line)
        elif line.strip() == ends[0][0]:
            del ends[0]
        elif ends[0][1]:
            message.append(line)
    return re.sub(r"…\n\s*\)", "…)", "\n".join(kept)), message


def _pipelines(script: str) -> tuple[list[list[list[re.Match[str]]]], set[str]]:
    """The tokens of each program of each pipeline, and the joints that stand between any of them."""
    pipelines: list[list[list[re.Match[str]]]] = [[[]]]
    joints = set()
    for token in _TOKEN.finditer(script.rstrip()):
        if token.lastgroup == "joint":
            joints.add(token[0])
            if token[0] in ("|", "|&"):
                pipelines[-1].append([])
            else:
                pipelines.append([[]])
        elif token.lastgroup != "comment":
            pipelines[-1][-1].append(token)
    return pipelines, joints


def _invocation(tokens: list[re.Match[str]], is_piped_into: bool) -> Invocation:
    words, targets, redirect = list[str](), list[str](), ""
    for token in tokens:
        if token.lastgroup == "redirect":
            redirect = "" if "&" in token[0][1:] else token[0]
            continue
        word = token[0][1:-1] if token[0][0] in "'\"" and token[0][0] == token[0][-1] else token[0]
        if not redirect:
            words.append(word)
        elif ">" in redirect and not word.startswith("/dev/"):
            targets.append(word)
        redirect = ""
    start = next((place for place, word in enumerate(words) if not _BEFORE_THE_PROGRAM.fullmatch(word)), len(words))
    program = words[start].rpartition("/")[2].lower().removesuffix(".exe") if words[start:] else ""
    # `xargs cat` reads files, not what is piped into it.
    return Invocation(program, tuple(words[start + 1 :]), is_piped_into and "xargs" not in words, tuple(targets))


def _script_of_shell(invocation: Invocation) -> str | None:
    arguments = invocation.arguments
    is_inline = invocation.program in _SHELLS and len(arguments) > 1 and re.fullmatch(r"-\w*c|-Command", arguments[-2])
    return arguments[-1] if is_inline else None


def _contents(invocation: Invocation, tokens: list[re.Match[str]], feeds_another: bool) -> list[re.Match[str]]:
    """The words that an invocation writes to a file or feeds to a program, long scripts, and a long list's end."""
    if _TAKES_A_MESSAGE.search(invocation.phrase[:200]):
        return []
    if invocation.phrase.startswith("git add "):
        return [token for token in tokens[_MOST_LISTED:] if token.lastgroup == "word"]
    writes = invocation.program in ("echo", "printf") and (bool(invocation.targets) or feeds_another)
    writes_quoted = invocation.program in _WRITES_ITS_QUOTES
    found, past_program, previous = [], False, ""
    for token in tokens:
        is_argument = past_program and token.lastgroup == "word" and not re.fullmatch(r"[\d&]?>>?|<<?", previous)
        is_text = (
            writes
            or previous == "<<<"
            or "\n" in token[0]
            or len(token[0]) > _LONGEST_WORD
            or (writes_quoted and token[0][0] in "'\"")
        )
        if is_argument and is_text:
            found.append(token)
        past_program, previous = past_program or not _BEFORE_THE_PROGRAM.fullmatch(token[0]), token[0]
    return found
