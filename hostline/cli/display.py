"""Shows a call in the terminal as it happens."""

import json
from collections.abc import Callable

from rich.console import Console
from rich.text import Text

from hostline.sessions.events import Event
from hostline.sessions.session import Session


class Display:
    def __init__(self, *, silent: bool = False) -> None:
        self._console = Console(soft_wrap=True, quiet=silent)
        self.redraw_prompt: Callable[[], None] = lambda: None

    async def follow(self, session: Session, after: int = 0) -> None:
        """Returns when the session ends."""
        async for event in session.events(after):
            self.show(event)

    def show(self, event: Event) -> None:
        if line := _describe(event):
            self._print(line)

    def note(self, message: str) -> None:
        self._print(Text(message, "dim"))

    def _print(self, line: Text) -> None:
        if self._console.is_terminal and not self._console.quiet:
            self._console.file.write("\r\x1b[K")  # Clears a half-typed line, which is drawn again below.
        self._console.print(line)
        self.redraw_prompt()


def _describe(event: Event) -> Text | None:
    if event.type == "user_transcript":
        return Text.assemble(
            (f"{_printable(event.data.speaker or 'Caller')}: ", "bold cyan"), _printable(event.data.text)
        )
    if event.type == "agent_transcript":
        cut = (" [interrupted]" if event.data.interrupted else "", "dim")
        return Text.assemble(("Agent:  ", "bold green"), _printable(event.data.text), cut)
    if event.type == "tool_call":
        arguments = ", ".join(f"{name}={json.dumps(value)}" for name, value in event.data.arguments.items())
        return Text(f"        {event.data.name}({_printable(arguments)})", "dim")
    if event.type == "handoff":
        return Text(f"        handoff: {event.data.from_agent} -> {event.data.to_agent}", "dim magenta")
    if event.type == "error":
        return Text(f"        {event.data.source} error: {event.data.message}", "red")
    if event.type == "session_ended" or event.type == "session_failed":
        return Text(f"Call over ({event.data.reason}). {json.dumps(event.data.state)}", "dim")
    return None


def _printable(text: str) -> str:
    """Callers' text must not be able to send escape codes to the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
