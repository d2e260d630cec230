"""Types for tool arguments. Each holds the caller's own words, which the tool resolves.

To a hosted model they are plain strings. The offline model reads the annotation to know what to listen for.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args, get_origin

from hostline.language import DetailKind


@dataclass(frozen=True)
class Heard:
    kind: DetailKind | Literal["verbatim", "dictation", "digits"]


@dataclass(frozen=True)
class Ask:
    """The question for an argument that is missing, as in `Annotated[SpokenDate, Ask("Which day suits you?")]`."""

    question: str


class Options:
    """Other ways to say each value of a `Literal`, as in `Options(puncture=["flat tyre", "flat"])`."""

    def __init__(self, **phrases: Sequence[str]) -> None:
        self.phrases = phrases


SpokenDate = Annotated[str, Heard("date")]
SpokenTime = Annotated[str, Heard("time")]
HeadCount = Annotated[int | str, Heard("count")]
PersonName = Annotated[str, Heard("name")]
PhoneNumber = Annotated[str, Heard("phone")]
Digits = Annotated[str, Heard("digits")]
Verbatim = Annotated[str, Heard("verbatim")]
Dictation = Annotated[str, Heard("dictation")]


def parts_of(annotation: Any) -> Iterator[Any]:
    """The members of unions and the metadata of `Annotated`, flattened."""
    if get_origin(annotation) is Annotated or type(None) in get_args(annotation):
        for argument in get_args(annotation):
            yield from parts_of(argument)
    else:
        yield annotation
