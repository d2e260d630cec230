"""Reads a model's answer as it streams: `{emotion, speed, text}`, or whatever it wrote instead."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from hostline.conversation.markup import MarkupFilter
from hostline.conversation.style import EMOTIONS, FASTEST, SLOWEST, Spoken, Style

_KEYS = ("text", "emotion", "speed")
_FIRST_KEY = re.compile(r"""\s*(["']|[A-Za-z_]+\s*:)""")
_MAY_BE_FIRST_KEY = re.compile(r"\s*[A-Za-z_]{0,30}\s*")
_UNFINISHED_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{0,3})?")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}

FORMAT_PROMPT = Path(__file__).with_name("format.md")


class StructuredReader:
    """Gives back the words, and fills in `style`. Text outside an object passes through."""

    def __init__(self, style: Style) -> None:
        self._style = style
        self._take: Callable[[str], None] = self._in_prose
        self._words: list[str] = []
        self._held = ""
        self._quote = ""
        self._depth = 0
        self._key = ""
        self._value = ""
        """All that has followed the key, short of `_token`."""
        self._token = ""
        """The latest string or bare word, which a colon would make the next key."""
        self._quoted = False
        self._streaming = False
        self._has_text = False
        self._other_sentences: list[str] = []

    def feed(self, chunk: str) -> str:
        self._replay(chunk)
        words, self._words = "".join(self._words), []
        return words

    def finish(self) -> str:
        if self._depth:
            if self._value and " " not in self._token.strip():
                self._token = ""  # The answer broke off in a key.
            self._close()
        else:
            self._words.append(self._held)
        return self.feed("")

    def _replay(self, text: str) -> None:
        for character in text:
            self._take(character)

    def _in_prose(self, character: str) -> None:
        if character == "{":
            self._take = self._after_brace
        else:
            self._words.append(character)

    def _after_brace(self, character: str) -> None:
        self._held += character
        if _FIRST_KEY.fullmatch(self._held):
            self._take, self._depth, self._key, self._has_text = self._in_object, 1, "", False
            self._words.append(" ")
        elif _MAY_BE_FIRST_KEY.fullmatch(self._held):
            return
        else:
            self._take = self._in_prose
        held, self._held = self._held, ""
        self._replay(held)

    def _in_object(self, character: str) -> None:
        token = self._token.strip()
        if character == '"' and token in _KEYS and not self._quoted:
            return  # The key's opening quote was taken for the end of a string that had none.
        if character == '"' or (character == "'" and not token):
            self._streaming = self._key == "text" and not self._has_text and not (self._value + token).strip()
            self._has_text |= self._streaming
            self._end_token()
            self._take, self._quote, self._quoted = self._in_string, character, True
        elif character == ":" and (self._quoted or token.isidentifier()):
            self._token = ""
            self._settle()
            self._key = token.lower()
        elif character == ",":
            self._end_token(",")
        elif character in "{}":
            self._depth += 1 if character == "{" else -1
            if not self._depth:
                self._close()
        elif character not in "[]":
            if self._quoted and not character.isspace():
                self._end_token()
            self._token += character

    def _in_string(self, character: str) -> None:
        if self._held or character == "\\":
            self._in_escape(character)
        elif character == self._quote:
            self._take = self._in_object
        else:
            self._add(character)

    def _in_escape(self, character: str) -> None:
        escape = self._held + character
        self._held = escape if _UNFINISHED_ESCAPE.fullmatch(escape) else ""
        if self._held:
            return
        if len(escape) == len(r"\n"):
            self._add(_ESCAPES.get(character, character))
        elif re.fullmatch(r"\\u[0-9a-fA-F]{4}", escape):
            self._add(chr(int(escape[2:], 16)))
        else:
            self._in_string(character)

    def _add(self, text: str) -> None:
        if self._streaming:
            self._words.append(text)
        else:
            self._token += text

    def _end_token(self, separator: str = "") -> None:
        self._value, self._token, self._quoted = self._value + self._token + separator, "", False

    def _settle(self) -> None:
        self._end_token()
        value, self._value = self._value.rstrip(", \t\r\n"), ""
        word = value.strip().lower()
        if self._key == "emotion":
            self._style.emotion = next((emotion for emotion in EMOTIONS if emotion == word), None)
        elif self._key == "speed":
            with suppress(ValueError):
                if not math.isnan(speed := float(word)):
                    self._style.speed = min(max(speed, SLOWEST), FASTEST)
        elif self._key == "text":
            # Anything here is text that lacked its quotes, or that followed a quote which was not escaped.
            self._words.append("" if word == "null" else value)
            self._has_text = True
        elif re.search(r"[^\W\d] \w|\w[.!?]$", value):
            self._other_sentences.append(value)

    def _close(self) -> None:
        self._settle()
        if not self._has_text:  # The model gave its words some other name.
            self._words.append(" ".join(self._other_sentences))
        self._take, self._depth, self._held, self._other_sentences = self._in_prose, 0, "", []


class AnswerReader:
    def __init__(self) -> None:
        self.style = Style()
        self._structure = StructuredReader(self.style)
        self._markup = MarkupFilter()

    def feed(self, chunk: str) -> Spoken:
        return Spoken(self._markup.feed(self._structure.feed(chunk)), self.style, streamed=True)

    def finish(self) -> Spoken:
        return Spoken(self._markup.feed(self._structure.finish()) + self._markup.finish(), self.style, streamed=True)
