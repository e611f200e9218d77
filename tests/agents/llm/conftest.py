import pytest

from mineenv.llm import client
from support.llm_server import ScriptedServer


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setattr(client, "_FIRST_WAIT", 0.001)
    scripted = ScriptedServer()
    scripted.options = f"model=org/model:7b,base_url={scripted.url},cache={tmp_path / 'cache'}"
    yield scripted
    scripted.stop()
