"""A scripted OpenAI-compatible server on loopback."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple


class Raw(NamedTuple):
    """An HTTP answer as it is. With `drip`, a byte is sent every so many seconds."""

    body: Any
    status: int = 200
    headers: tuple = ()
    drip: float = 0.0


def completion(content, finish_reason="stop", **more):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 100, "completion_tokens": 25_000 if finish_reason == "length" else 7}
    usage["total_tokens"] = sum(usage.values())
    return Raw({"model": "m", "choices": [choice], "usage": usage} | more)


def refusal(status, message, headers=(), **more):
    return Raw({"error": {"message": message, **more}}, status, headers)


def first_hidden(request):
    """Reads the board from the prompt, as a model would."""
    for line in request["messages"][1]["content"].splitlines()[1:]:
        row, *cells = line.split()
        if "#" in cells:
            return json.dumps({"cell": f"{row},{cells.index('#')}"})


class ScriptedServer(ThreadingHTTPServer):
    """Answers from `script`, and then by `otherwise`. An entry is text, Raw or a function."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.otherwise = [], first_hidden
        self.requests, self.keys, self.headers, self.paths = [], [], [], []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(request)
        server.keys.append(self.headers["Authorization"])
        server.headers.append(self.headers)
        server.paths.append(self.path)
        answer = server.script.pop(0) if server.script else server.otherwise
        answer = answer(request) if callable(answer) else answer
        answer = answer if isinstance(answer, Raw) else completion(answer)
        data = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        self.send_response(answer.status)
        headers = {"Content-Type": "application/json", "Content-Length": len(data)}
        for name, value in (headers | dict(answer.headers)).items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            for part in [bytes([byte]) for byte in data] if answer.drip else [data]:
                self.wfile.write(part)
                time.sleep(answer.drip)

    def log_message(self, *words):
        pass
