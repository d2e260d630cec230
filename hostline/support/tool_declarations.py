"""Tools as `[[tools]]` in `hostline.toml` declares them. docs/external-tools.md describes each key."""

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import PurePath
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, SecretStr, model_validator

from hostline.support.errors import HostlineError
from hostline.support.json_schemas import check_schema, closed
from hostline.support.urls import HttpUrlText

VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}", re.ASCII)
PLACEHOLDER = re.compile(r"(?<!\$)\{([A-Za-z_][\w-]*)\}", re.ASCII)
EITHER = re.compile(f"{VARIABLE.pattern}|{PLACEHOLDER.pattern}", re.ASCII)
SHORTEST_SECRET = 4

Secrets = Mapping[str, SecretStr]

MAX_OUTPUT_BYTES = 16_000
# Programs whose first operand is code, or another program.
LAUNCHER = re.compile(
    r"(ba|da|z|k|c|tc|fi|pw)?sh|powershell|cmd|python[\d.]*|node|deno|bun|perl|ruby|php|lua|[gm]?awk|sed"
    r"|env|sudo|doas|xargs|nice|nohup|npx|uvx"
)

ToolName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
Text = Annotated[str, Field(min_length=1)]
Seconds = Annotated[float, Field(gt=0, le=3600)]
Schema = Annotated[dict[str, Any], AfterValidator(check_schema), AfterValidator(closed)]
Argv = Annotated[tuple[Annotated[str, Field(pattern=r"^[^\x00]*$")], ...], Field(min_length=1)]
Environment = dict[Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")], SecretStr]
Headers = dict[Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")], SecretStr]
Method = Annotated[Literal["GET", "POST", "PUT", "PATCH", "DELETE"], BeforeValidator(lambda word: str(word).upper())]
OutputBytes = Annotated[int, Field(ge=1, le=1_000_000)]


def expand(templates: Secrets, argument: Callable[[str], str] | None = None) -> dict[str, str]:
    """In one pass, so that a caller who says "${OPENAI_API_KEY}" has said only that."""

    def replace(match: re.Match[str]) -> str:
        if match[1]:
            return _variable(match[1])
        return argument(match[2]) if argument else match[0]

    return {name: EITHER.sub(replace, template.get_secret_value()) for name, template in templates.items()}


def redact(text: str, templates: Secrets) -> str:
    """For the other side's error messages, which often quote the key that they refused."""
    written = [template.get_secret_value() for template in templates.values()]
    secrets = {os.environ.get(name, "").strip() for value in written for name in VARIABLE.findall(value)}
    secrets |= {part for value in written for part in (value, value.rpartition(" ")[2])}
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= SHORTEST_SECRET:
            text = text.replace(secret, "***")
    return text


def as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _variable(name: str) -> str:
    if value := os.environ.get(name, "").strip():
        return value
    raise HostlineError(f"The variable {name} is not set. Set it in the environment or in .env.")


class Declaration(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    agents: tuple[Text, ...] | None = None
    progress: Text | None = None
    timeout_s: Seconds | None = None


class SchemaDeclaration(Declaration):
    name: ToolName
    description: Text
    parameters: Schema = Field(default={}, validate_default=True)
    examples: tuple[Text, ...] = ()
    ask: dict[str, Text] = {}

    @model_validator(mode="after")
    def _asks_for_what_is_required(self) -> Self:
        if unknown := sorted(self.ask.keys() - set(self.parameters.get("required", ()))):
            raise ValueError(f"ask.{unknown[0]} must be listed in parameters.required")
        return self

    def _check_placeholders(self, templates: Iterable[str]) -> None:
        for name in PLACEHOLDER.findall(" ".join(templates)):
            if name not in self.parameters.get("required", ()):
                raise ValueError(f"{{{name}}} must be listed in parameters.required")


class PythonDeclaration(SchemaDeclaration):
    type: Literal["python"] = "python"
    handler: str

    @model_validator(mode="after")
    def _names_a_function(self) -> Self:
        if not re.fullmatch(r"\w+(\.\w+)*:\w+(\.\w+)*", self.handler):
            raise ValueError('handler must be written as "module:function"')
        return self


class HttpDeclaration(SchemaDeclaration):
    type: Literal["http"] = "http"
    url: str = Field(max_length=2000)
    method: Method = "POST"
    headers: Headers = {}
    max_output_bytes: OutputBytes = MAX_OUTPUT_BYTES

    @model_validator(mode="after")
    def _has_a_fixed_host(self) -> Self:
        address = urlsplit(self.url)
        if address.scheme not in ("http", "https") or not address.hostname or address.port == 0:
            raise ValueError("url must start with http:// or https:// and a host")
        if "{" in address.netloc:
            raise ValueError("url may have placeholders in its path and query, but not in its host")
        if "${" in self.url or address.username:
            raise ValueError("url cannot hold a variable or a password, so put keys in headers")
        self._check_placeholders([self.url, *(value.get_secret_value() for value in self.headers.values())])
        return self


class CommandDeclaration(SchemaDeclaration):
    type: Literal["command"] = "command"
    argv: Argv
    env: Environment = {}
    timeout_s: Seconds = 10
    max_output_bytes: OutputBytes = MAX_OUTPUT_BYTES

    @model_validator(mode="after")
    def _arguments_stay_data(self) -> Self:
        program, *rest = self.argv
        operand = next((element for element in rest if not element.startswith("-")), "")
        launches = LAUNCHER.fullmatch(PurePath(program).name.lower().removesuffix(".exe"))
        if PLACEHOLDER.search(program) or (launches and PLACEHOLDER.fullmatch(operand)):
            raise ValueError("a placeholder cannot stand for the program or its code")
        for element in rest:
            # Other braces are the program's own business, as in a jq filter.
            named = set(PLACEHOLDER.findall(element)) & self.parameters["properties"].keys()
            if named and not PLACEHOLDER.fullmatch(element):
                raise ValueError(f"{{{min(named)}}} must be a whole element of argv")
        self._check_placeholders(filter(PLACEHOLDER.fullmatch, rest))
        return self


class McpDeclaration(Declaration):
    type: Literal["mcp"] = "mcp"
    name: Text | None = None
    command: Argv | None = None
    env: Environment = {}
    url: HttpUrlText | None = None
    headers: Headers = {}
    tools: tuple[Text, ...] | None = None
    examples: tuple[Text, ...] | dict[str, tuple[Text, ...]] = ()
    start_timeout_s: Seconds = 10
    max_output_bytes: OutputBytes = MAX_OUTPUT_BYTES

    @property
    def label(self) -> str:
        """Never the whole command or address, which may hold a key."""
        return self.name or (PurePath(self.command[0]).name if self.command else str(urlsplit(self.url or "").hostname))

    def examples_for(self, tool: str) -> tuple[str, ...]:
        return self.examples.get(tool, ()) if isinstance(self.examples, dict) else self.examples

    @model_validator(mode="after")
    def _has_one_transport(self) -> Self:
        if (self.command is None) == (self.url is None):
            raise ValueError("an MCP server needs either command or url")
        if (self.command and self.headers) or (self.url and self.env):
            raise ValueError("env goes with command, and headers go with url")
        if self.examples and isinstance(self.examples, tuple) and len(self.tools or ()) != 1:
            raise ValueError('say which tool the examples are for, as in examples.tool_name = ["a phrase"]')
        return self


ToolDeclaration = Annotated[
    McpDeclaration | HttpDeclaration | PythonDeclaration | CommandDeclaration, Field(discriminator="type")
]
