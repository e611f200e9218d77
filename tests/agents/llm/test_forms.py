"""What the client tries when a server fails a request, whatever words the server uses."""

import json
import shutil

import pytest

import mineenv
from support.commands import ROOT, play
from support.llm_server import Raw, completion, first_hidden, refusal

MOVE = "Answer: 2,4"
HELLO = [{"role": "system", "content": "Rules."}, {"role": "user", "content": "Board."}]
SCHEMA = {"type": "object"}
IN_REASONING = Raw({"choices": [{"message": {"reasoning": MOVE}, "finish_reason": "stop"}]})


@pytest.fixture
def chat(server, tmp_path):
    server.otherwise = MOVE
    return lambda **more: mineenv.ChatClient("m", server.url, cache=tmp_path, **more)


def limits(server):
    return ["responses" if "input" in each else each.get("max_tokens") for each in server.requests]


def counted(content, ending, prompt, completed, **more):
    usage = {"prompt_tokens": prompt, "completion_tokens": completed, **more}
    return completion(content, ending, usage=usage)


@pytest.mark.parametrize(
    ("fault", "failures"),
    [
        (refusal(400, "Nein."), 1),
        (refusal(422, "Nein."), 1),
        (refusal(500, "Nein."), 5),
        (IN_REASONING, 1),
        (completion(None, "tool_calls"), 1),
    ],
)
def test_what_fails_with_a_schema_goes_on_without(server, chat, capsys, fault, failures):
    server.otherwise = lambda request: fault if "response_format" in request else MOVE
    asker = chat()
    for scope in "ab":
        assert asker.ask(HELLO, scope, SCHEMA).usage["replies_without_response_format"] == 1
    assert limits(server) == [4096] * (failures + 2)
    assert capsys.readouterr().err.count("refuses response_format") == 1


def test_a_passing_fault_costs_no_schema(server, chat):
    server.script = [refusal(500, "oh")] * 3
    chat().ask(HELLO, "a", SCHEMA)
    assert all("response_format" in request for request in server.requests)


@pytest.mark.parametrize("status", [400, 402, 413, 422])
def test_a_raised_limit_that_fails_is_lowered(server, chat, status):
    server.script = [completion(None, "length")]
    server.otherwise = lambda request: (
        refusal(status, "No") if request["max_tokens"] > 7000 else MOVE
    )
    asker = chat()
    assert [asker.ask(HELLO, scope, SCHEMA).text for scope in "ab"] == [MOVE, MOVE]
    assert limits(server) == [4096, 25000, 12500, 6250, 6250]
    assert "response_format" in server.requests[-1]


@pytest.mark.parametrize(("most", "schema"), [(99_999, None), (99_999, SCHEMA), (16_384, None)])
def test_a_400_from_thinking_raises_the_limit(server, chat, most, schema):
    def answer(request):
        if request["max_tokens"] > most:
            return refusal(400, "Too much.")
        return MOVE if request["max_tokens"] > 10_000 else refusal(400, "Could not finish.")

    server.otherwise = answer
    assert chat().ask(HELLO, "a", schema).text == MOVE
    assert ("response_format" in server.requests[-1]) == bool(schema)


@pytest.mark.parametrize("fault", [refusal(400, "Context length is 4096."), refusal(422, "Nein.")])
def test_a_server_with_no_room_for_our_limit_is_sent_none(server, chat, fault):
    server.otherwise = lambda request: fault if "max_tokens" in request else MOVE
    asker = chat()
    assert [asker.ask(HELLO, scope).text for scope in "ab"] == [MOVE, MOVE]
    assert limits(server) == [4096, None, None]


def test_a_hopeless_request_stops_in_the_servers_words_and_changes_nothing(server, chat, capsys):
    server.otherwise = refusal(400, "Provider returned error", metadata={"raw": "GPU on fire"})
    asker = chat()
    with pytest.raises(mineenv.MineenvError, match="Provider returned error: GPU on fire"):
        asker.ask(HELLO, "a", SCHEMA)
    assert limits(server) == [4096, 4096, 25000, None, "responses", "responses"]
    server.otherwise = MOVE
    assert asker.ask(HELLO, "a", SCHEMA).text == MOVE
    assert (server.requests[-1], capsys.readouterr().err) == (server.requests[0], "")


@pytest.mark.parametrize(("params", "requests"), [({}, 2), ({"max_tokens": 9000}, 1)])
@pytest.mark.parametrize("text", [None, "Let me"])
def test_a_full_context_is_named(server, chat, params, requests, text):
    server.otherwise = counted(text, "length", 2000, 48)
    with pytest.raises(mineenv.MineenvError, match="context is full") as caught:
        chat(params=params).ask(HELLO, "a")
    assert (len(server.requests), "Raise max_tokens" in str(caught.value)) == (requests, False)


@pytest.mark.parametrize(
    ("fault", "words"),
    [(refusal(403, "Input flagged"), "Input flagged"), (completion(None, "tool_calls"), "a tool")],
)
def test_what_no_retry_cures_is_said_at_once(server, chat, fault, words):
    server.otherwise = fault
    with pytest.raises(mineenv.MineenvError, match=words) as caught:
        chat().ask(HELLO, "a")
    assert (len(server.requests), "OPENAI_API_KEY" in str(caught.value)) == (1, False)


def response(text, status="completed", **more):
    thought = {"type": "reasoning", "summary": [{"type": "summary_text", "text": "hmm"}]}
    message = {"type": "message", "content": [{"type": "output_text", "text": text}]}
    usage = {
        "input_tokens": 90,
        "output_tokens": 4000,
        "input_tokens_details": {"cached_tokens": 8},
    }
    return Raw({"status": status, "output": [thought, message], "usage": usage, **more})


@pytest.mark.parametrize("status", [400, 404])
def test_a_model_that_only_the_responses_api_serves(server, chat, status):
    replies = [response("", "incomplete", incomplete_details={"reason": "max_output_tokens"})]

    def answer(request):
        if server.paths[-1] != "/v1/responses":
            return refusal(status, f"Not here. Request {len(server.requests)}.")
        return replies.pop() if replies else response(MOVE)

    server.otherwise = answer
    asker = chat(params={"reasoning_effort": "low"})
    asker.ask(HELLO, "a")
    before, reply = len(server.requests), asker.ask(HELLO, "b", SCHEMA)
    assert (reply.text, reply.reasoning, reply.usage["cached_tokens"]) == (MOVE, "hmm", 8)
    form = {"type": "json_schema", "name": "answer", "strict": True, "schema": SCHEMA}
    sent = {"model": "m", "input": HELLO, "store": False, "reasoning": {"effort": "low"}}
    assert server.requests[before:] == [
        sent | {"max_output_tokens": 25000, "text": {"format": form}}
    ]


@pytest.mark.parametrize(
    ("stated", "options", "name", "cost"),
    [
        ({"cost": 0.002}, {}, "dollars", 0.002),
        ({}, {"cached_price": 0.625}, "dollars", 0.0065),
        ({}, {}, "estimated_dollars", 0.0029),
    ],
)
def test_the_cost_follows_what_the_server_states(server, chat, stated, options, name, cost):
    details = {
        "prompt_tokens_details": {"cached_tokens": 7200},
        "completion_tokens_details": {"reasoning_tokens": 90},
    }
    server.script = [counted(MOVE, "stop", 8000, 100, **details, **stated)]
    asker = chat(input_price=1.25, output_price=10, **options)
    first, again = (asker.ask(HELLO, "a").usage for _ in "ab")
    assert (first["cached_tokens"], first["reasoning_tokens"]) == (7200, 90)
    assert (first[name], again[f"{name}_paid_earlier"]) == pytest.approx((cost, cost))


def test_a_game_has_one_schema_with_room_to_reason(server):
    server.otherwise = first_hidden
    play(f"llm:{server.options},schema=true", "single:lives=3", "5x40/100", games=1)
    (schema,) = {json.dumps(request["response_format"]) for request in server.requests}
    properties = json.loads(schema)["json_schema"]["schema"]["properties"]
    assert (list(properties), properties["col"]["maximum"]) == (["reasoning", "row", "col"], 39)
    assert len(server.requests) > 2


def test_a_released_cache_answers_the_requests_that_filled_it(tmp_path):
    formats = ROOT / "tests/data/formats"
    cache = shutil.copytree(formats / "llm-cache-1", tmp_path / "cache")
    asker = mineenv.ChatClient("scripted", "http://127.0.0.1:1/v1", cache=cache, max_requests=0)
    asked = json.loads((formats / "llm-cache-1-requests.json").read_text())
    replies = [asker.ask(each["messages"], each["scope"], each["schema"]).text for each in asked]
    assert replies == ['{"cell": "0,2"}', '{"cell": "0,0"}']
