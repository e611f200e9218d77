import pytest

from mineenv_agents.llm import chat
from support.llm_server import ScriptedServer


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setattr(chat, "_FIRST_WAIT", 0.001)
    scripted = ScriptedServer()
    scripted.options = f"model=org/model:7b,base_url={scripted.url},cache={tmp_path / 'cache'}"
    yield scripted
    scripted.stop()
