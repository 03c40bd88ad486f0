"""An OpenAI-compatible server on loopback that says what a test tells it to."""

import json
import socket
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from sessions_app.llm.prompts import prompt
from tests.support.scripted_responses import response_to, stream_of


@dataclass
class Reply:
    content: str | None = None
    calls: list = field(default_factory=list)  # Each a tool's name and its arguments.
    finish: str | None = None
    status: int = 200
    headers: dict = field(default_factory=dict)
    raw: bytes | None = None  # Sent as the whole body.
    hold: threading.Event | None = None  # Waited for: before a reply, or after a stream's start.


def proposals(*items):
    """A learner's reply. Each item is a text and its evidence, or a whole proposal."""
    add = {"action": "add", "id": None, "kind": "fact"}
    return json.dumps(
        {
            "proposals": [
                add | (item if isinstance(item, dict) else {"text": item[0], "evidence": item[1]})
                for item in items
            ]
        }
    )


def to_learn(request):
    """The messages that a request for learning asks about."""
    return [entry["message"] for entry in json.loads(request["messages"][1]["content"])["messages"]]


class ScriptedModel:
    """Chat, learning and summaries each have their own script and their own record of requests.

    A script holds strings, Replies, or functions from the request to one of those.
    """

    DEFAULTS = {"chat": "OK.", "learn": proposals(), "summarise": "A summary."}

    def __init__(self):
        self.scripts = {purpose: deque() for purpose in self.DEFAULTS}
        self.requests = {purpose: [] for purpose in self.DEFAULTS}
        self.dropped = threading.Event()  # Set when a client leaves in the middle of a stream.
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *exception):
        with suppress(OSError):  # On Linux this wakes the thread, which otherwise polls.
            self._server.socket.shutdown(socket.SHUT_RD)
        self._server.shutdown()
        self._server.server_close()

    def says(self, *replies, purpose="chat"):
        self.scripts[purpose].extend(replies)

    def answer(self, request):
        system = request["messages"][0].get("content") if "messages" in request else None
        purpose = next((name for name in ("learn", "summarise") if system == prompt(name)), "chat")
        self.requests[purpose].append(request)
        script = self.scripts[purpose]
        reply = script.popleft() if script else self.DEFAULTS[purpose]
        reply = reply(request) if callable(reply) else reply
        return reply if isinstance(reply, Reply) else Reply(reply)


class Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def do_GET(self):
        self._send(Reply(), {"object": "list", "data": [{"id": "scripted", "object": "model"}]})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.model.answer(request)
        calls = [
            {
                "id": f"call_{sum(map(len, self.server.model.requests.values()))}_{index}",
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(arguments)},
            }
            for index, (name, arguments) in enumerate(reply.calls)
        ]
        finish = reply.finish or ("tool_calls" if calls else "stop")
        envelope = {"id": "chatcmpl-1", "created": 1, "model": request.get("model")}
        try:
            if self.path.endswith("/responses") and reply.status == 200 and reply.raw is None:
                self._respond(request, reply)
                return
            if request.get("stream") and reply.status == 200 and reply.raw is None:
                self._stream(reply, calls, finish, envelope)
                return
            if reply.hold:
                reply.hold.wait(30)
            message = {"role": "assistant", "content": reply.content}
            message |= {"tool_calls": calls} if calls else {}
            body = envelope | {
                "object": "chat.completion",
                "choices": [{"index": 0, "message": message, "finish_reason": finish}],
                "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
            }
            error = {"error": {"message": reply.content or "Scripted.", "type": "scripted"}}
            self._send(reply, body if reply.status == 200 else error)
        except OSError:
            self.server.model.dropped.set()

    def _respond(self, request, reply):
        response = response_to(request, reply)
        if request.get("stream"):
            events = b"".join(stream_of(response))
            reply = Reply(raw=events, headers={"Content-Type": "text/event-stream"})
        self._send(reply, response)

    def _send(self, reply, body):
        payload = json.dumps(body).encode() if reply.raw is None else reply.raw
        self.send_response(reply.status)
        for name, value in {"Content-Type": "application/json", **reply.headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)

    def _stream(self, reply, calls, finish, envelope):
        def emit(delta, reason=None):
            choice = {"index": 0, "delta": delta, "finish_reason": reason}
            chunk = envelope | {"object": "chat.completion.chunk", "choices": [choice]}
            self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        text = reply.content or ""
        emit({"role": "assistant", "content": text[:4]})
        for _ in range(600 if reply.hold else 0):
            if reply.hold.wait(0.05):
                break
            self.wfile.write(b": waiting\n\n")  # Fails once the client has gone.
        for start in range(4, len(text), 4):
            emit({"content": text[start : start + 4]})
        for index, call in enumerate(calls):
            name, arguments = call["function"]["name"], call["function"]["arguments"]
            first = {**call, "index": index, "function": {"name": name, "arguments": arguments[:3]}}
            emit({"tool_calls": [first]})
            emit({"tool_calls": [{"index": index, "function": {"arguments": arguments[3:]}}]})
        emit({}, finish)
        self.wfile.write(b"data: [DONE]\n\n")
