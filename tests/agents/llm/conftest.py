import pytest

from mineenv.llm import client
from support.llm_server import ScriptedServer


@pytest.fixture
def server(tmp_path, monkeypatch):
    scripted = ScriptedServer()
    scripted.waits = []
    monkeypatch.setattr(client, "sleep", scripted.waits.append)
    scripted.options = f"model=org/model:7b,base_url={scripted.url},cache={tmp_path / 'cache'}"
    yield scripted
    scripted.stop()
