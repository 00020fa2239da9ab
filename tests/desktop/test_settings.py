import pytest

from sayso.errors import SaysoError
from sayso.keys import find_key
from sayso.platform.language import user_languages
from sayso.profiles import Profile
from sayso.settings import Sources
from sayso.settings_files import save_setting
from sayso.speech_providers import available_providers

LOOPBACK = "http://127.0.0.1:9"


def test_an_option_beats_the_environment_which_beats_dotenv_which_beats_the_file(home):
    (home / "settings.toml").write_text('model = "file"')
    assert Sources({}, None, {}).settings().model == "file"
    (home / ".env").write_text("SAYSO_MODEL=dotenv")
    assert Sources({}, None, {"SAYSO_MODEL": ""}).settings().model == "dotenv"
    assert Sources({}, None, {"SAYSO_MODEL": "environment"}).settings().model == "environment"
    assert Sources({"model": "option"}, None, {"SAYSO_MODEL": "environment"}).settings().model == "option"


@pytest.mark.parametrize(
    "text",
    ["\ufeffANTHROPIC_API_KEY=k1\r\n", "export anthropic_api_key = ' k1 '", '\n\nANTHROPIC_API_KEY="k1"  # mine'],
)
def test_dotenv_is_read_as_people_save_it(home, text):
    (home / ".env").write_bytes(text.encode())
    assert find_key(Sources({}, None, {}), "ANTHROPIC_API_KEY") == "k1"


def test_the_settings_file_is_read_as_people_save_it(home):
    (home / "settings.toml").write_bytes(
        '\ufeffSpeech-Provider = " Local"\r\nlanguages = "en, FR"\r\naudio_device = 1'.encode()
    )
    settings = Sources({}, None, {}).settings()
    assert (settings.speech_provider, user_languages(settings.languages), settings.audio_device) == (
        "local",
        ("en", "fr"),
        "1",
    )


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("settings.toml", b"\nmodel = opus", "line 2"),
        ("settings.toml", b'modle = "opus"', "Did you mean model?"),
        ("settings.toml", b'end_wait = "soon"', "seconds"),
        ("settings.toml", b'# end_wait = 1\r\n\r\n End-Wait = "soon"', "line 3 of"),
        ("settings.toml", b'theme = "dark"\ncolour = 1', "line 2 of"),
        ("settings.toml", rb'workspace = "C:\temp\notes"', "single quotes"),
        (".env", rb'SAYSO_MUSIC_FOLDER="C:\Users\tom"', "single quotes"),
        (".env", b"A=1\nexport sayso_theme=blue", "line 2 of"),
        (".env", b"SAYSO_SPEECH_PROVDER=local", "Did you mean SAYSO_SPEECH_PROVIDER?"),
        ("settings.toml", b'openai_api_key = "secret"', "sayso key set"),
        ("settings.toml", b'deepseek_api_key = "secret"', "sayso key set"),
        ("settings.toml", b'[providers.a]\naddress = "http://a"', "Did you mean profiles?"),
        ("settings.toml", b'[profiles]\naddress = "http://a"', "[profiles.ollama]"),
        ("settings.toml", b'[profiles.claude]\naddress = "http://a"', "that name"),
        ("settings.toml", b'[profiles.a]\naddress = "localhost:11434"', "http://"),
        ("settings.toml", b'[profiles.a]\naddress = "http://a:port"', "http://"),
        ("settings.toml", b'[profiles.a]\nbase_url = "http://a"', "Did you mean address?"),
        ("settings.toml", b'[profiles.a]\naddress = "http://a"\nkey = "sk-secret"', "not the key itself"),
        ("settings.toml", b'[profiles.a]\naddress = "http://a"\napi = "secret"', "chat-completions"),
        ("settings.toml", b'[profiles.a]\naddress = "http://a"\nmodels = [1]', "list of names"),
        ("settings.toml", b'[profiles.a]\naddress = "http://a"\ntheme = "dark"', "above every [heading]"),
        (".env", b"OPENAI_API_MODE=soap", "chat-completions"),
        (".env", b"SHOW_THINKING=maybe", "true or false"),
        (".env", b"A=1\n\nsecret\n", "Line 3"),
        (".env", "A=1".encode("utf-16"), "UTF-8"),
        (".env", "A=1\r\nAUDIO_DEVICE=Kopfhörer".encode("cp1252"), "Line 2"),
        (".env", b"SAYSO_SPEECH_PROVIDER=locale", "one of auto"),
        (".env", b"SAYSO_LANGUAGES=english", "en,fr"),
        (".env", b"OPENAI_BASE_URL=localhost:8000", "https://"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(home, name, content, expected):
    (home / name).write_bytes(content)
    with pytest.raises(SaysoError) as caught:
        Sources({}, None, {}).settings()
    told = f"{caught.value.message} {caught.value.remedy}"
    assert name in told
    assert expected in told
    assert "secret" not in told.replace(str(home), "")


def test_saving_keeps_the_users_comments(home):
    (home / "settings.toml").write_text('# Mine\nAudio_Device = "old"  # the desk\n')
    save_setting("audio_device", 'New "mic"')
    assert (home / "settings.toml").read_text() == '# Mine\nAudio_Device = "New \\"mic\\""  # the desk\n'


def test_a_profile_is_read_as_people_write_it_and_outlives_a_saved_setting(home):
    (home / "settings.toml").write_text(
        'show-thinking = "Yes"\n[Profiles.DeepSeek]\nAddress = " https://a.example "\nkey = "${DEEP_KEY}"\n'
        'models = "one, two"\napi = "Chat_Completions"'
    )
    save_setting("theme", "dark")
    settings = Sources({}, None, {}).settings()
    assert settings.profiles == {
        "deepseek": Profile("https://a.example", "DEEP_KEY", ("one", "two"), "chat-completions")
    }
    assert (settings.theme, settings.show_thinking) == ("dark", True)


def test_child_processes_get_no_keys():
    secrets = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "SPEECH_SDK_KEY", "AZURE_CLIENT_SECRET", "HF_TOKEN"]
    secrets += ["PGPASSWORD", "MYSQL_PWD", "GITHUB_PAT", "BORG_PASSPHRASE"]
    others = ["PATH", "PWD", "OLDPWD", "SSH_ASKPASS", "GNOME_KEYRING_CONTROL", "TOKENIZERS_PARALLELISM"]
    assert list(Sources({}, None, dict.fromkeys([*secrets, *others], "x")).child_environment()) == others


def test_providers_are_tried_in_their_order():
    variables = dict.fromkeys(["AZURE_SPEECH_KEY", "AZURE_OPENAI_API_KEY", "OPENAI_API_KEY"], "dummy")
    variables |= dict.fromkeys(
        ["SPEECH_SDK_ENDPOINT", "AZURE_OPENAI_ENDPOINT", "OPENAI_BASE_URL", "SAYSO_WHISPER_URL"], LOOPBACK
    )
    assert list(available_providers(Sources({}, None, variables), print)) == [
        "azure-speech", "azure-openai", "openai", "whisper-service", "local"
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("variables", "missing"),
    [
        ({"AZURE_SPEECH_KEY": "dummy"}, "AZURE_SPEECH_REGION"),
        ({"SPEECH_SDK_REGION": "westus"}, "AZURE_SPEECH_KEY"),
        ({"SPEECH_SDK_KEY": "identity", "SPEECH_SDK_REGION": "westus"}, "SPEECH_SDK_ENDPOINT"),
        ({"AZURE_OPENAI_ENDPOINT": LOOPBACK}, "AZURE_OPENAI_API_KEY"),
    ],
)
def test_half_set_credentials_are_named(variables, missing):
    notices = []
    assert list(available_providers(Sources({}, None, variables), notices.append)) == ["local"]
    assert [missing in notice.message for notice in notices] == [True]


@pytest.mark.parametrize(
    ("variables", "gets_sound"),
    [
        ({}, True),
        ({"MODEL_ID": "deepseek-chat"}, False),
        ({"OPENAI_API_MODE": "chat-completions"}, False),
        ({"SAYSO_MODEL": "OpenAI:deepseek-chat"}, False),
        ({"MODEL_ID": "deepseek-chat", "SAYSO_TRANSCRIPTION_MODEL": "whisper-1"}, True),
        ({"MODEL_ID": "deepseek-chat", "SAYSO_SPEECH_PROVIDER": "openai"}, True),
        ({"MODEL_ID": "gpt-6.2-sol", "OPENAI_BASE_URL": "https://api.openai.com/v1/"}, True),
    ],
)
def test_a_service_that_was_named_for_its_chat_model_gets_no_sound(variables, gets_sound):
    sources = Sources({}, None, {"OPENAI_API_KEY": "dummy", "OPENAI_BASE_URL": LOOPBACK} | variables)
    assert ("openai" in available_providers(sources, print)) == gets_sound


def test_another_services_key_does_not_take_the_sound_to_openai(home):
    (home / "settings.toml").write_text(f'[profiles.deepseek]\naddress = "{LOOPBACK}"\nkey = "OPENAI_API_KEY"')
    assert list(available_providers(Sources({}, None, {"OPENAI_API_KEY": "dummy"}), print)) == ["local"]


def test_a_pinned_provider_that_is_not_set_up_is_an_error():
    with pytest.raises(SaysoError, match="pinned to openai"):
        available_providers(Sources({}, None, {"SAYSO_SPEECH_PROVIDER": "openai"}), print)
