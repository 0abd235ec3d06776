"""Telling the owner's words from those that Cursor writes in the owner's place."""

_AUTOMATIC = (
    "Briefly inform the user about the task result",
    "Perform any necessary follow-up actions",
    "You are the forked subagent",
    "Execute the selected diff-tab",
)
# The button that builds a plan adds this after the plan's title, with more instructions of Cursor's.
_BUILD = "Implement the plan as specified, it is attached for your reference."


def typed_in(prompt: str) -> str:
    typed = prompt.partition(_BUILD)[0].strip()
    return "" if typed.startswith(_AUTOMATIC) else typed
