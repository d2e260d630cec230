import subprocess
import sys

import pytest
from pydantic import TypeAdapter, ValidationError

from hostline import HostlineError, Settings
from hostline.support.tool_declarations import ToolDeclaration
from tests.support import ROOT
from tests.toolkit.support import takes

NAMED = {"name": "look_up", "description": "Look it up.", "parameters": takes(word="string")}
HTTP = NAMED | {"type": "http", "url": "http://127.0.0.1/words"}
COMMAND = NAMED | {"type": "command", "argv": ["echo", "{word}"]}
MCP = {"type": "mcp", "command": ["server"]}


@pytest.mark.parametrize(
    ("declared", "complaint"),
    [
        (NAMED | {"type": "shell"}, "does not match any of the expected tags"),
        (COMMAND | {"shell": True}, "Extra inputs"),
        (COMMAND | {"name": "look up"}, "should match pattern"),
        (COMMAND | {"argv": "echo hello"}, "valid tuple"),
        (COMMAND | {"argv": ["{word}"]}, "cannot stand for the program"),
        (COMMAND | {"argv": ["/bin/sh", "-c", "{word}"]}, "cannot stand for the program"),
        (COMMAND | {"argv": ["env", "{word}"]}, "cannot stand for the program"),
        (COMMAND | {"argv": ["sh", "-c", "echo {word}"]}, "whole element"),
        (COMMAND | {"argv": ["echo", "{other}"]}, "parameters.required"),
        (HTTP | {"url": "http://{word}/"}, "not in its host"),
        (HTTP | {"url": "file:///words"}, "must start with http"),
        (HTTP | {"url": "http://127.0.0.1/?key=${KEY}"}, "put keys in headers"),
        (HTTP | {"headers": {"X-Word": "{other}"}}, "parameters.required"),
        (HTTP | {"parameters": takes(word="text")}, "not a JSON Schema"),
        (HTTP | {"parameters": takes(word={"pattern": "("})}, "not a JSON Schema"),
        (HTTP | {"parameters": {"type": "string"}}, 'must be "object"'),
        (HTTP | {"parameters": takes(word={"$ref": "#/$defs/absent"})}, "not in this schema"),
        (NAMED | {"type": "python", "handler": "words.look_up"}, "module:function"),
        ({"type": "mcp"}, "either command or url"),
        (MCP | {"url": "http://127.0.0.1/mcp"}, "either command or url"),
        (MCP | {"headers": {"A": "b"}}, "headers go with url"),
        (MCP | {"examples": ["hello"]}, "which tool"),
    ],
)
def test_a_mistake_is_refused_at_load(declared, complaint):
    with pytest.raises(ValidationError, match=complaint):
        TypeAdapter(ToolDeclaration).validate_python(declared)


async def test_a_remote_reference_is_refused_and_not_fetched(endpoint):
    with pytest.raises(ValidationError, match="nothing is fetched"):
        TypeAdapter(ToolDeclaration).validate_python(HTTP | {"parameters": takes(word={"$ref": endpoint.address})})
    assert endpoint.requests == []


def test_settings_read_them_and_never_show_a_key(tmp_path):
    text = '[[tools]]\ntype = "mcp"\nurl = "http://127.0.0.1/mcp"\nheaders.Authorization = "Bearer hunter22"\n'
    (tmp_path / "hostline.toml").write_text(text)
    settings = Settings.load()
    assert settings.tools[0].headers["Authorization"].get_secret_value() == "Bearer hunter22"
    assert "hunter22" not in repr(settings) + settings.model_dump_json()
    assert Settings.model_validate(settings.model_dump(exclude_unset=True)).tools == settings.tools

    (tmp_path / "hostline.toml").write_text(text + 'command = ["server"]\n')
    with pytest.raises(HostlineError, match="either command or url") as refusal:
        Settings.load()
    assert "hunter22" not in str(refusal.value)


def test_declarations_load_no_heavy_library():
    code = "import sys, hostline.support.tool_declarations; print({'livekit', 'mcp', 'jsonschema'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "set()"
