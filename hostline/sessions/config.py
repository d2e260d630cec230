"""How one session is set up, and whose it is."""

import json
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Discriminator, Field, Tag, ValidationError

from hostline.support.errors import InvalidRequest
from hostline.support.settings import Seconds, Settings
from hostline.support.text_length import MAX_TEXT_CHARS, normalized_length
from hostline.support.tool_declarations import HttpDeclaration, McpDeclaration
from hostline.support.urls import HttpUrlText

MAX_PROMPT_CHARS = 20_000
E164 = r"^\+[1-9][0-9]{6,14}$"


def storable(text: str) -> str:
    """JSON can carry these two things, but databases and UTF-8 cannot."""
    if "\0" in text or any("\ud800" <= character <= "\udfff" for character in text):
        raise ValueError("text may not contain a null character or half a surrogate pair")
    return text


def _normalizes_within(limit: int) -> AfterValidator:
    def check(text: str) -> str:
        if normalized_length(text) > limit:
            raise ValueError(f"text may have at most {limit:,} characters once it is normalised (NFKC)")
        return text

    return AfterValidator(check)


def _as_text(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value


Label = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(storable)]
Prompt = Annotated[str, Field(max_length=MAX_PROMPT_CHARS), AfterValidator(storable)]
Context = Annotated[Prompt, BeforeValidator(_as_text, json_schema_input_type=Prompt | dict[str, Any] | list[Any])]


class Message(BaseModel):
    """One typed turn. The preamble reaches the model with it, and is not part of the transcript."""

    model_config = ConfigDict(extra="forbid")

    text: Annotated[
        str,
        Field(max_length=MAX_TEXT_CHARS, pattern=r"\S"),
        AfterValidator(storable),
        _normalizes_within(MAX_TEXT_CHARS),
    ]
    context_preamble: Annotated[Context, _normalizes_within(MAX_PROMPT_CHARS)] | None = None


def check_message(text: str, context_preamble: str | None) -> None:
    try:
        Message(text=text, context_preamble=context_preamble)
    except ValidationError as error:
        raise InvalidRequest(
            f"A message needs 1 to {MAX_TEXT_CHARS:,} characters of text, and a preamble of at most "
            f"{MAX_PROMPT_CHARS:,}, counted after Unicode normalising."
        ) from error


class Webhooks(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    on_session_start: HttpUrlText | None = None
    on_session_end: HttpUrlText | None = None
    on_turn_complete: HttpUrlText | None = None
    on_tool_call: HttpUrlText | None = None
    on_fact: HttpUrlText | None = None

    def urls(self) -> set[str]:
        return {url for _, url in self if url}


InlineTool = HttpDeclaration | McpDeclaration


def _kind_of_tool(entry: Any) -> str:
    if isinstance(entry, str):
        return "name"
    return str(entry.get("type") if isinstance(entry, dict) else getattr(entry, "type", None))


def _stays_off_this_machine(tool: InlineTool) -> InlineTool:
    """The operator's key must not be a shell on the server, nor a way to read its other keys."""
    if tool.url is None:
        raise ValueError("a config cannot run a command, so give the MCP server's url or declare it in hostline.toml")
    values = [value.get_secret_value() for value in tool.headers.values()]
    if any("${" in value for value in values):
        raise ValueError("a config cannot read the server's variables, so give the header's value itself")
    if not all(value.isprintable() for value in values) or "\\u0000" in tool.model_dump_json():
        raise ValueError("a tool may not contain a null character, nor a header a control character")
    return tool


ToolEntry = Annotated[
    Annotated[Label, Tag("name")]
    | Annotated[HttpDeclaration, AfterValidator(_stays_off_this_machine), Tag("http")]
    | Annotated[McpDeclaration, AfterValidator(_stays_off_this_machine), Tag("mcp")],
    Discriminator(
        _kind_of_tool,
        custom_error_type="tool_type",
        custom_error_message='Give a name, or a tool of type "http" or "mcp". Declare other types in hostline.toml',
    ),
]


class SessionConfig(BaseModel):
    """Every field is optional, and is described in docs/http-api.md."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    name: Label | None = None
    agent: Label | None = None
    venue: Label | None = None
    system_prompt: Prompt | None = None
    initial_context: Context | None = None
    language: str = Field(default="en", pattern=r"^[a-z]{2,3}(-[A-Za-z0-9]{2,8})?$")
    voice_id: str | None = Field(default=None, pattern=r"^[A-Za-z0-9_-]{1,100}$")
    stt_provider: Label | None = None
    llm_provider: Label | None = None
    llm_model: Label | None = None
    tts_provider: Label | None = None
    temperature: float | None = Field(default=None, ge=0, le=2)
    max_tokens: int | None = Field(default=None, ge=1, le=1_000_000)
    max_tool_rounds: int = Field(default=4, ge=1, le=50)
    memory_window: int | None = Field(default=None, ge=0, le=10_000)
    interruption_mode: Literal["immediate", "after_sentence", "disabled"] | None = None
    push_to_talk: bool | None = None
    silence_s: float | None = Field(default=None, ge=0, le=3600)
    expressive: bool | None = None
    diarization: bool | None = None
    max_turn_duration_s: Seconds | None = None
    max_session_duration_s: Seconds | None = None
    tools: list[ToolEntry] | None = Field(default=None, max_length=100)
    webhooks: Webhooks = Webhooks()
    calling_number: str | None = Field(default=None, pattern=E164)
    source: Label | None = None
    telephone: bool = False
    by_text: bool = False
    rehearsal: bool = False
    record: bool = False
    background: bool = False

    @property
    def inline_tools(self) -> list[InlineTool]:
        return [entry for entry in self.tools or () if not isinstance(entry, str)]

    def stored(self) -> dict[str, Any]:
        """The only form that holds the values of tools' headers, which any process needs to resume the session."""
        values = self.model_dump(mode="json", exclude_defaults=True)
        for entry, dumped in zip(self.tools or (), values.get("tools", ()), strict=True):
            if not isinstance(entry, str):
                headers = {name: value.get_secret_value() for name, value in entry.headers.items()}
                dumped.update(type=entry.type, headers=headers)
        return values

    def chosen(self, field: str, settings: Settings) -> Any:
        """The value of a field that falls back on the setting of the same name."""
        own = getattr(self, field)
        return getattr(settings, field) if own is None else own


@dataclass(frozen=True)
class Owner:
    org: str
    user: str
