"""Lines that are worded before any call has begun, and so can hold no caller's details."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress

from hostline.conversation import courtesies, stock_lines
from hostline.conversation.listing import required_arguments
from hostline.conversation.reply import Question
from hostline.conversation.speaker import Speaker


def _constants_of(*holders: object) -> list[str]:
    """The text that is assigned in these modules or classes."""
    members = (member for holder in holders for member in inspect.getmembers_static(holder))
    return [text for name, value in members if not name.startswith("_") for text in _texts(value)]


def stock_lines_of(agents: Iterable[Callable[..., Speaker]]) -> list[str]:
    """The runtime's own lines, and those that these agents can give while they have no call."""
    lines = _constants_of(stock_lines, courtesies)
    for speaker in (kind() for kind in (Speaker, *agents) if not required_arguments(kind)):
        for line in (speaker.greeting, speaker.abilities, speaker.way_out, speaker.farewell, speaker.open_question):
            with suppress(RuntimeError, AttributeError):  # It depends on the call.
                lines += _texts(line())
    return lines


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Question):
        yield from _texts((value.text, value.rephrased))
    elif isinstance(value, Mapping | tuple | list):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(each)
