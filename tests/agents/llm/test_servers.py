"""A server's fault is never scored, played or cached."""

import json
import time
from email.utils import formatdate

import pytest

import mineenv
from mineenv.llm import client
from mineenv.llm.answers import judge
from mineenv.llm.server import Answer
from mineenv.support import clock
from mineenv.text.reply import read_moves
from support.commands import play
from support.llm_server import Raw, ScriptedServer, completion, first_hidden, refusal

MOVE = '{"cell": "2,4"}'
HELLO = [{"role": "system", "content": "Rules."}, {"role": "user", "content": "Board."}]
DECLINED = Raw({"choices": [{"message": {"refusal": "I can't."}, "finish_reason": "stop"}]})
UNFINISHED = [
    *(completion(text, end) for text in (None, "", " \n") for end in ("stop", "error", None)),
    *(completion(MOVE, end) for end in ("error", "abort", "content_filter", "new")),
    *(completion(text, None) for text in ('{"cell": "2,', "I open 2,1", "Let me see.", "<think>")),
    completion([{"type": "thinking", "text": MOVE}]),
    completion(None, "length"),
    completion("<think>I open (1,1)", "length"),
    DECLINED,
]
TABLE = [
    *((completion(MOVE, end), "finished", "") for end in ("stop", "STOP", "eos", None, "")),
    (completion("Answer: (2,4).", None), "finished", ""),
    (completion("No idea."), "finished", ""),
    *((raw, "retry", "") for raw in UNFINISHED),
    *((refusal(status, "oh"), "retry", "") for status in (408, 409, 429, 500, 502, 503)),
    (refusal(500, "The schema cache crashed"), "retry", ""),
    (refusal(429, "quota", type="insufficient_quota"), "stop", ""),
    (refusal(429, "Please try again in 7m12.5s."), "stop", ""),
    (refusal(400, "temperature 3 is not allowed, must be <= 2"), "stop", ""),
    (refusal(400, "Your credit balance is too low"), "stop", ""),
    (refusal(400, "Provider returned error"), "stop", ""),
    (refusal(400, "temperature must be at most 2", param="temperature"), "stop", ""),
    (refusal(400, "max_tokens is too large: 25000"), "stop", ""),
    (refusal(400, "'temperature' does not support 0 with this model"), "stop", "temperature"),
    (refusal(400, "This response_format type is unavailable now"), "stop", "response_format"),
    (refusal(400, "Error", metadata={"raw": "top_p unsupported"}), "stop", "top_p"),
    (refusal(400, "System role not supported"), "stop", "system_role"),
    (refusal(400, "Developer instruction is not enabled for gemma"), "stop", "system_role"),
    (refusal(400, "Conversation roles must alternate user/assistant"), "stop", "system_role"),
]


@pytest.fixture
def chat(server, tmp_path):
    server.otherwise = MOVE
    return lambda url=server.url, **more: mineenv.ChatClient("m", url, cache=tmp_path, **more)


def game(server, more="", **options):
    return play(f"llm:{server.options}{more}", "single", "5x5/6", games=1, **options).iloc[0]


@pytest.mark.parametrize(("raw", "action", "refused"), TABLE)
def test_every_answer_is_sorted(raw, action, refused):
    verdict = judge(Answer(raw.status, raw.body), read_moves)
    assert (verdict.action, verdict.refused) == (action, refused)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (completion(None), "empty reply"),
        (completion('{"cell": "2,4"', "abort"), "finish_reason abort"),
        (completion("I open (1,1) unless", None), "unfinished"),
        (completion(None, "length"), "Raise max_tokens"),
        (DECLINED, "refusal to answer: I can't"),
    ],
)
def test_an_unfinished_reply_stops_the_run_and_is_not_cached(server, tmp_path, fault, words):
    server.otherwise = fault
    with pytest.raises(mineenv.MineenvError, match=words):
        game(server)
    assert not list((tmp_path / "cache").rglob("*.json"))
    server.otherwise = first_hidden
    assert game(server)["outcome"] in ("won", "lost")


@pytest.mark.parametrize(("text", "is_cut_off"), [("", False), ("", True), ("<think>Hm", True)])
def test_an_empty_entry_in_a_cache_heals(server, chat, tmp_path, text, is_cut_off):
    chat().ask(HELLO, "a")
    entry = {"format": 1, "text": text, "is_cut_off": is_cut_off, "usage": {}}
    next(tmp_path.rglob("*.json")).write_text(json.dumps(entry))
    assert [chat().ask(HELLO, "a").text for _ in "ab"] == [MOVE, MOVE]
    assert len(server.requests) == 2


def test_the_default_cap_rises_as_far_as_the_server_allows(server, chat):
    server.script = [completion(None, "length"), refusal(400, "max_tokens is too large")]
    asker = chat()
    assert [asker.ask(HELLO, scope).text for scope in "ab"] == [MOVE, MOVE]
    assert [each["max_tokens"] for each in server.requests] == [4096, 25000, 12500, 12500]
    assert chat().ask(HELLO, "a").usage == {"cached_replies": 1}


def test_the_users_cap_stays_and_is_named_if_no_move_fits_in_it(server):
    server.script = [completion('{"row": 1, "col": 1', "length"), first_hidden]
    server.otherwise = completion("Let me", "length")
    with pytest.raises(mineenv.MineenvError, match="max_tokens"):
        game(server, ',params={"max_tokens":9}')
    assert "ran out of tokens" in server.requests[1]["messages"][-1]["content"]
    assert [each["max_tokens"] for each in server.requests] == [9] * 5


def test_only_the_request_that_finishes_is_on_the_clock(server, chat, monkeypatch):
    def after(seconds, answer):
        return lambda request: passed.append(seconds) or answer

    passed = [1]
    monkeypatch.setattr(clock, "monotonic_ns", lambda: int(sum(passed) * 10**9))
    monkeypatch.setattr(time, "monotonic", lambda: sum(passed))
    monkeypatch.setattr(client, "sleep", passed.append)
    server.script = [after(20, refusal(429, "slow", [("Retry-After", "16")])), after(3, MOVE)]
    timer = clock.GameClock()
    timer.start()
    try:
        chat().ask(HELLO, "a")
    finally:
        timer.stop()
    assert (passed, timer.seconds) == ([1, 20, 16, 3], 3)


@pytest.mark.parametrize(
    "busy",
    [
        refusal(429, "slow", [("retry-after-ms", "40000")]),
        refusal(429, "Please retry after 40 seconds."),
        lambda _: refusal(
            429, "slow", [("Retry-After", formatdate(time.time() + 40, usegmt=True))]
        ),
        Raw([{"error": {"message": "quota", "details": [{"retryDelay": "40s"}]}}], 429),
        refusal(429, "Please try again in 40.0s."),
        refusal(402, "Insufficient credits in flight", [("Retry-After", "40")]),
    ],
)
def test_a_wait_is_heeded_however_it_is_given(server, chat, busy):
    server.script = [busy]
    assert chat().ask(HELLO, "a").text == MOVE
    assert server.waits == [pytest.approx(40, abs=5)]


def test_backoff_outlasts_a_limit_of_a_minute(server, chat):
    server.otherwise = lambda _: MOVE if sum(server.waits) > 60 else refusal(429, "slow")
    assert chat().ask(HELLO, "a").text == MOVE


def test_without_a_system_role_the_rules_go_in_the_users_message(server, chat):
    server.script = [refusal(400, "System role not supported")]
    assert chat().ask(HELLO, "a", {"type": "object"}).usage["replies_without_system_role"] == 1
    assert server.requests[1]["messages"] == [{"role": "user", "content": "Rules.\n\nBoard."}]
    assert "response_format" in server.requests[1]


def test_thinking_that_only_the_total_counts_is_paid_for(server, chat):
    counts = {"prompt_tokens": 1000, "completion_tokens": 40, "total_tokens": 16040}
    server.script = [completion(MOVE, usage=counts)]
    asker = chat(max_total_tokens=4000)
    assert asker.ask(HELLO, "a").usage["completion_tokens"] == 15040
    with pytest.raises(mineenv.MineenvError, match="16,040 tokens"):
        asker.ask(HELLO, "b")


@pytest.mark.parametrize("ending", ["", "/chat/completions"])
def test_an_azure_address(server, chat, monkeypatch, ending):
    monkeypatch.setenv("OPENAI_API_KEY", "azure-key")
    assert chat(f"{server.url}{ending}?api-version=2024-10-21").ask(HELLO, "a").text == MOVE
    assert server.paths == ["/v1/chat/completions?api-version=2024-10-21"]
    assert server.headers[0]["api-key"] == "azure-key"


@pytest.mark.parametrize("name", ["SSL_CERT_FILE", "ALL_PROXY"])
def test_a_setting_that_breaks_the_client_is_named(server, monkeypatch, name):
    for other in ("NO_PROXY", "no_proxy", "all_proxy", "HTTP_PROXY", "http_proxy"):
        monkeypatch.delenv(other, raising=False)
    server.stop()
    proxy = f"socks5://me:hunter2@127.0.0.1:{server.server_port}"
    monkeypatch.setenv(name, proxy if name == "ALL_PROXY" else "gone.pem")
    with pytest.raises(mineenv.MineenvError, match=name) as caught:
        game(server)
    assert "hunter2" not in str(caught.value)


@pytest.fixture
def credentials(monkeypatch, tmp_path):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", f"secret-{name}")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: secret-1\nUser-Agent: secret-2")
    (tmp_path / "netrc").write_text("default login me password secret-3")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))


@pytest.mark.parametrize("query", ["", "?api-version=1"])
def test_an_address_from_a_file_gets_nothing_from_the_environment(server, chat, credentials, query):
    asker = chat(server.url + query)
    asker.from_file = True
    assert asker.ask(HELLO, "a").text == MOVE
    assert "secret" not in str(server.headers[0])
    assert server.keys == ["Bearer no-key"]


def test_nor_does_an_address_that_a_server_redirects_to(server, chat, credentials):
    other = ScriptedServer()
    other.otherwise = MOVE
    server.script = [Raw(b"", 307, [("Location", url)]) for url in ("/moved", other.url)]
    try:
        assert chat().ask(HELLO, "a").text == MOVE
    finally:
        other.stop()
    assert [headers["X-Token"] for headers in server.headers] == ["secret-1"] * 2
    assert "secret" not in str(other.headers[0])
