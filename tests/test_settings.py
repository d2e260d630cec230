import pytest

from hostline.providers.choice import choose
from hostline.support.errors import HostlineError
from hostline.support.settings import Settings, unknown_variables, variable_name
from tests.support import ROOT


def test_the_environment_overrides_dotenv_which_overrides_toml(tmp_path):
    (tmp_path / "hostline.toml").write_text("capacity = 1\nmax_sessions = 1\nidle_s = 1")
    (tmp_path / ".env").write_text("HOSTLINE_CAPACITY=2\nHOSTLINE_MAX_SESSIONS=2\nHOSTLINE_IDLE_S=")
    settings = Settings.load(tmp_path, {"HOSTLINE_CAPACITY": "3", "HOSTLINE_MAX_SESSIONS": ""})
    assert (settings.capacity, settings.max_sessions, settings.idle_s) == (3, 2, 1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_dotenv_saved_on_windows(tmp_path, encoding):
    (tmp_path / ".env").write_bytes("OPENAI_API_KEY=abc\r\n".encode(encoding))
    assert Settings.load(tmp_path, {}).openai_api_key.get_secret_value() == "abc"


@pytest.mark.parametrize(
    ("file", "text", "says"),
    [
        (".env", "\nHOSTLINE_CAPACITY=many", "HOSTLINE_CAPACITY in .env is invalid"),
        (".env", "HOSTLINE_NOW=friday", "HOSTLINE_NOW in .env is invalid: write it as in 2027-"),
        (".env", "OPENAI_API_KEY=“sk-secret”", "OPENAI_API_KEY in .env is invalid: has a character that no key has"),
        (".env", "A=1\n\nOPENAI_API_KEY sk-secret", ".env, line 3"),
        ("hostline.toml", "\ncapasity = 2", "line 2: capasity is not a known key. Did you mean capacity?"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, file, text, says):
    (tmp_path / file).write_text(text)
    with pytest.raises(HostlineError) as caught:
        Settings.load(tmp_path, {})
    assert says in str(caught.value)
    assert "sk-secret" not in str(caught.value)


def test_the_example_dotenv_changes_nothing_until_it_is_filled_in(tmp_path):
    (tmp_path / ".env").write_text((ROOT / ".env.example").read_text())
    assert Settings.load(tmp_path, {}) == Settings()


def test_every_setting_is_in_the_manual():
    manual = (ROOT / "docs/settings.md").read_text()
    variables = {variable_name(field) for field in Settings.model_fields.keys() - {"tools", "prices"}}
    assert [name for name in variables if f"`{name}`" not in manual] == []


def names(stage, **settings):
    return [str(choice) for choice in choose(stage, Settings(**settings))]


def test_keys_choose_the_providers_and_local_ones_come_last():
    assert [names(stage) for stage in ("stt", "llm", "tts")] == [["whisper"], ["offline"], ["piper"]]
    assert names("stt", deepgram_api_key="k") == ["deepgram", "whisper"]
    assert names("llm", openai_api_key="k") == ["openai", "offline"]
    assert names("llm", anthropic_api_key="k") == ["anthropic", "offline"]
    assert names("tts", cartesia_api_key="k") == ["cartesia", "piper"]


def test_a_list_is_used_as_given():
    assert names("llm", llm="OpenAI:qwen3:8b", openai_base_url="http://127.0.0.1:1/v1") == ["openai:qwen3:8b"]


def test_a_provider_without_its_key_is_refused():
    with pytest.raises(HostlineError, match="Set CARTESIA_API_KEY"):
        names("tts", tts="cartesia,piper")


def test_a_misspelled_variable_is_noticed(tmp_path):
    (tmp_path / ".env").write_text("HOSTLINE_VENEU=x\nHOSTLINE_VAD=silero\n")
    assert unknown_variables() == ["HOSTLINE_VENEU"]
