"""A scripted reply in the form of OpenAI's Responses API."""

import json
import uuid


def response_to(request, reply):
    def item(kind, prefix, **fields):
        return {"type": kind, "id": f"{prefix}_{uuid.uuid4().hex}", "status": "completed", **fields}

    text = {"type": "output_text", "text": reply.content, "annotations": []}
    output = [item("message", "msg", role="assistant", content=[text])] if reply.content else []
    for name, arguments in reply.calls:
        call = {"call_id": f"call_{uuid.uuid4().hex}", "arguments": json.dumps(arguments)}
        output.append(item("function_call", "fc", name=name, **call))
    usage = {
        "input_tokens": 1,
        "output_tokens": 1,
        "total_tokens": 2,
        "input_tokens_details": {"cached_tokens": 0},
        "output_tokens_details": {"reasoning_tokens": 0},
    }
    echoed = {name: request.get(name) for name in ("model", "instructions", "previous_response_id")}
    return item("response", "resp", object="response", created_at=1, output=output, **echoed) | {
        "usage": usage,
        "tools": [],
        "tool_choice": "auto",
        "parallel_tool_calls": True,
    }


def events_of(response):
    begun = response | {"status": "in_progress", "output": [], "usage": None}
    yield "created", {"response": begun}
    for index, item in enumerate(response["output"]):
        at, is_text = {"output_index": index, "item_id": item["id"]}, item["type"] == "message"
        empty = {"content": []} if is_text else {"arguments": ""}
        yield "output_item.added", {"output_index": index, "item": item | empty}
        if is_text:
            [part], at = item["content"], at | {"content_index": 0}
            yield "content_part.added", at | {"part": part | {"text": ""}}
            for start in range(0, len(part["text"]), 4):
                yield "output_text.delta", at | {"delta": part["text"][start : start + 4]}
        else:
            yield "function_call_arguments.delta", at | {"delta": item["arguments"]}
        yield "output_item.done", {"output_index": index, "item": item}
    yield "completed", {"response": response}


def stream_of(response):
    for number, (kind, fields) in enumerate(events_of(response)):
        event = {"type": f"response.{kind}", "sequence_number": number, **fields}
        yield f"event: response.{kind}\ndata: {json.dumps(event)}\n\n".encode()
