"""What can be known of the container files without an engine: that they agree with the program."""

import json
import re
import tomllib

import pytest
import yaml
from typer.main import get_command

from hostline.cli.commands import commands
from hostline.support.settings import Settings, read_dotenv, variable_name
from tests.support import ROOT

COMPOSE = (ROOT / "compose.yaml").read_text()
DOCKERFILE = (ROOT / "Dockerfile").read_text()
SERVICES = yaml.safe_load(COMPOSE)["services"]
OURS = {name: service for name, service in SERVICES.items() if "build" in service}


@pytest.mark.parametrize("name", ["api", "worker"])
def test_each_variable_is_a_setting_with_a_usable_value(name):
    variables = OURS[name]["environment"]
    assert len(Settings.load(environ=variables).model_fields_set) == len(variables)
    assert set(re.findall(r"HOSTLINE_\w+", DOCKERFILE)) <= set(map(variable_name, Settings.model_fields))


@pytest.mark.parametrize(
    "words",
    [*(service["command"] for service in OURS.values()), json.loads(re.search(r"^CMD (.*)", DOCKERFILE, re.M)[1])],
)
def test_each_command_parses(words):
    parsed = get_command(commands).commands[words[0]].make_context(words[0], words[1:])
    assert not parsed.args


def test_every_secret_is_required_and_is_blank_in_the_example(tmp_path):
    example = (ROOT / ".env.example").read_text()
    (tmp_path / ".env").write_text(example)
    for name, rule in re.findall(r"\$\{(\w+)(.{2})", COMPOSE):
        assert rule == ":?" and f"\n{name}=\n" in example and name not in read_dotenv(tmp_path)


def test_the_worker_may_finish_the_longest_call():
    assert 60 * int(OURS["worker"]["stop_grace_period"].removesuffix("m")) > Settings().max_session_duration_s


def test_the_image_is_sent_all_that_the_wheel_is_built_from():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    needed = {*wheel["only-include"], *wheel["force-include"], project["project"]["readme"], "LICENSE"}
    assert needed <= set(re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.M))
    assert re.search(r"ARG EXTRAS=(\w+)", DOCKERFILE)[1] in project["project"]["optional-dependencies"]
