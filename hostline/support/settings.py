"""Settings: flags override the environment, which overrides `.env`, which overrides `hostline.toml`."""

import os
from collections.abc import Mapping
from datetime import datetime
from io import StringIO
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from dotenv import dotenv_values
from dotenv.parser import parse_stream
from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    SecretStr,
    ValidationError,
)

from hostline.support.errors import HostlineError
from hostline.support.files import TomlFile, explain, read_text
from hostline.support.tool_declarations import ToolDeclaration
from hostline.support.urls import HttpUrlText

VENDOR_PREFIXES = ("livekit_", "twilio_", "deepgram_", "openai_", "cartesia_", "anthropic_", "assemblyai_", "otel_")


def _split_commas(value: object) -> object:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def _lower(value: object) -> str:
    return str(value).lower()


def _fits_a_header(key: SecretStr) -> SecretStr:
    if not key.get_secret_value().isascii():
        raise ValueError("has a character that no key has, such as a curly quote")
    return key


def _parse_instant(value: object) -> object:
    try:
        return datetime.fromisoformat(value) if isinstance(value, str) else value
    except ValueError:
        raise ValueError("write it as in 2027-03-01T18:30") from None


CommaList = Annotated[tuple[str, ...], BeforeValidator(_split_commas)]
UserPath = Annotated[Path, AfterValidator(lambda path: Path(os.path.expanduser(path)).absolute())]  # noqa: PTH111
ReasoningEffort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
VendorKey = Annotated[SecretStr, AfterValidator(_fits_a_header)]
Seconds = Annotated[float, Field(gt=0, le=7 * 24 * 3600)]


class Price(BaseModel):
    """In US dollars. Cached tokens cost the same as other input unless they have a price of their own."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    input_mtok: NonNegativeFloat | None = None
    output_mtok: NonNegativeFloat | None = None
    cache_read_mtok: NonNegativeFloat | None = None
    cache_write_mtok: NonNegativeFloat | None = None
    audio_minute: NonNegativeFloat | None = None
    million_characters: NonNegativeFloat | None = None


class Settings(BaseModel):
    """Each field is described in docs/settings.md."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    venue: UserPath | None = None
    data_dir: UserPath = Field(default_factory=lambda: user_data_path("hostline"))
    database_url: SecretStr | None = None
    now: Annotated[datetime, BeforeValidator(_parse_instant)] | None = None
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(_lower)] = "info"

    stt: CommaList = ()
    llm: CommaList = ()
    tts: CommaList = ()
    embeddings: str | None = None
    deepgram_api_key: VendorKey | None = None
    deepgram_base_url: HttpUrlText | None = None
    openai_api_key: VendorKey | None = None
    openai_base_url: HttpUrlText | None = None
    cartesia_api_key: VendorKey | None = None
    cartesia_base_url: HttpUrlText | None = None

    anthropic_api_key: VendorKey | None = None
    anthropic_base_url: HttpUrlText | None = None
    assemblyai_api_key: VendorKey | None = None
    assemblyai_base_url: HttpUrlText | None = None
    remote_api_key: SecretStr | None = None
    remote_base_url: HttpUrlText | None = None
    claude_command: str = "claude"
    reasoning_effort: Annotated[ReasoningEffort, BeforeValidator(_lower)] | None = None
    require_tool_calls: bool = False
    llm_requests_per_minute: float | None = Field(default=None, gt=0)
    patience_s: Seconds = 2.2
    retry_attempts: int = Field(default=3, ge=1, le=20)
    retry_first_s: Seconds = 2
    retry_longest_s: Seconds = 60
    tool_deadline_s: Seconds = 10
    tools: tuple[ToolDeclaration, ...] = ()
    prices: dict[str, Price] = {}

    interruption_mode: Literal["immediate", "after_sentence", "disabled"] = "immediate"
    push_to_talk: bool = False
    adaptive_turns: bool = True
    vad: Annotated[str, BeforeValidator(_lower)] = "bundled"
    silence_s: float = Field(default=10, ge=0, le=3600)
    thinking_sound: Literal["on", "off"] | UserPath = Field(default="on", union_mode="left_to_right")
    expressive: bool = False
    diarization: bool = False
    multilingual: bool = False
    piper_voices: str = ""

    shortcuts: bool = True
    think_ahead: bool = True
    speech_cache_mb: int = Field(default=64, ge=0)

    knowledge_embeddings: str = "local"
    knowledge_threshold: float = Field(default=0.41, ge=0, le=1)
    chroma_url: HttpUrlText | None = None

    livekit_url: str | None = None
    livekit_api_key: str | None = None
    livekit_api_secret: SecretStr | None = None
    capacity: int = Field(default=4, ge=1)
    answer_wait_s: Seconds = 45
    process_per_call: bool = False
    agent_name: str = ""
    worker_port: int = Field(default=0, ge=0, le=65535)

    sip_outbound_address: str | None = None
    sip_username: str | None = None
    sip_password: SecretStr | None = None
    sip_allowed_addresses: CommaList = ()
    transfer: Literal["dial", "refer", "off"] = "dial"
    ring_s: float = Field(default=25, ge=1, le=120)
    twilio_auth_token: SecretStr | None = None
    twilio_account_sid: str | None = Field(default=None, pattern=r"^AC\w+$")
    twilio_base_url: HttpUrlText | None = None

    public_url: HttpUrlText | None = None
    livekit_public_url: str | None = None
    livekit_client_url: str | None = None
    anonymous_calls_per_hour: int = Field(default=20, ge=0)
    trusted_proxies: CommaList = ("127.0.0.1", "::1")

    max_sessions: int = Field(default=100, ge=1)
    venue_share: float = Field(default=0.75, gt=0, le=1)
    max_turn_duration_s: Seconds = 60
    max_session_duration_s: Seconds = 1800
    idle_s: Seconds = 120
    lease_s: Seconds = 10
    retention_days: float | None = Field(default=None, gt=0, le=36500)
    record_retention_days: float | None = Field(default=None, ge=1, le=36500)
    record_calls: bool = False

    api_key: SecretStr | None = None
    requests_per_minute: int = Field(default=300, ge=1)
    sessions_per_user: int = Field(default=10, ge=1)
    streams_per_user: int = Field(default=20, ge=1)
    operator_streams: int = Field(default=1000, ge=1)
    wrong_keys_per_minute: int = Field(default=10, ge=1)
    allow_hosts: CommaList = ()
    webhook_url: HttpUrlText | None = None
    webhook_secret: SecretStr | None = None
    otel_exporter_otlp_endpoint: HttpUrlText | None = None

    @property
    def livekit_login(self) -> tuple[str, str, str] | None:
        """The address, key and secret, if all three are set."""
        url, key, secret = self.livekit_url, self.livekit_api_key, self.livekit_api_secret
        return (url, key, secret.get_secret_value()) if url and key and secret else None

    @classmethod
    def load(cls, folder: Path | None = None, environ: Mapping[str, str] = os.environ) -> Self:
        """Reads `hostline.toml` and `.env` in `folder` (the working one by default), then the environment."""
        folder = folder or Path.cwd()
        values: dict[str, Any] = {}
        origins: dict[str, str] = {}
        if (folder / "hostline.toml").exists():
            file = TomlFile(folder / "hostline.toml")
            values |= file.values
            origins |= {key: f"{file.place_of([key])}: {key}" for key in file.values}
        for source, variables in ((" in .env", read_dotenv(folder)), ("", environ)):
            for field in cls.model_fields:
                if value := variables.get(variable_name(field), "").strip():
                    values[field] = value
                    origins[field] = variable_name(field) + source
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problem = error.errors()[0]
            field, *within = map(str, problem["loc"])
            message = f"{'.'.join([origins[field], *within])} {explain(problem, cls.model_fields)}"
            raise HostlineError(message) from None  # The cause would show the value, which may be a key.


def variable_name(field: str) -> str:
    return field.upper() if field.startswith(VENDOR_PREFIXES) else f"HOSTLINE_{field.upper()}"


def unknown_variables() -> list[str]:
    """Those in `.env` that look like ours. The environment holds other programs' too."""
    known = {variable_name(field) for field in Settings.model_fields}
    return [name for name in read_dotenv(Path.cwd()) if name.startswith("HOSTLINE_") and name not in known]


def read_dotenv(folder: Path) -> dict[str, str]:
    path = folder / ".env"
    if not path.is_file():
        return {}
    text = read_text(path)
    for binding in parse_stream(StringIO(text)):
        if binding.error or (binding.key and binding.value is None):
            statement = binding.original.string
            line = binding.original.line + statement.removesuffix(statement.lstrip()).count("\n")
            raise HostlineError(f"{path}, line {line}: not a setting. Write it as NAME=value.")
    return {name: value for name, value in dotenv_values(stream=StringIO(text)).items() if value}
