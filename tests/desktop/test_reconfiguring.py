"""What holds when the settings change, and what child processes see of them."""

from sayso.settings import Sources
from sayso_agent.cache.cache import Cache
from tests.desktop import office as fixtures

claude, opens, office = fixtures.claude, fixtures.opens, fixtures.office

LOCAL = '[profiles.local]\naddress = "http://127.0.0.1:9/v1"\nmodels = ["small", "qwen:7b"]\n'


async def test_a_switch_of_provider_holds_until_the_model_setting_changes(office, home):
    def after(settings):
        (home / "settings.toml").write_text(settings)
        office.pipeline.reconfigure()
        return office.pipeline.agent.model.provider, office.pipeline.agent.model.name

    assert after(LOCAL)[0] == "anthropic"
    office.pipeline.switch_model("local:qwen:7b")
    assert after(f"max_steps = 3\n{LOCAL}") == ("local", "qwen:7b")
    assert after("") == ("local", "qwen:7b")
    assert "opus" in after(f'model = "opus"\n{LOCAL}')[1]
    assert "sonnet" in after(LOCAL)[1]


async def test_the_cache_is_read_ahead_of_the_first_request_and_again_with_new_settings(office, monkeypatch):
    prepared = []
    monkeypatch.setattr(Cache, "prepare", lambda cache: prepared.append(cache))
    for begin in (office.pipeline.stay, office.pipeline.reconfigure):
        begin()
        await office.until(lambda: office.pipeline.agent.cache in prepared)
    assert len(prepared) == 2


def test_no_headers_reach_a_child_process():
    names = ["OTEL_EXPORTER_OTLP_HEADERS", "OTEL_EXPORTER_OTLP_TRACES_HEADERS", "OPENAI_CUSTOM_HEADERS", "my_headers"]
    sources = Sources({}, None, dict.fromkeys([*names, "PATH"], "value"))
    assert sources.child_environment() == {"PATH": "value"}
