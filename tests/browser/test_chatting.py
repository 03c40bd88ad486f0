import asyncio
import json
import os
import shlex
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp import Client, StdioServerParameters
from playwright.sync_api import expect

from sessions_app.chat.timeline import PAGE
from tests.browser.axe import faults_of
from tests.browser.steps import chat_with_new_agent, create_agent, history, save, send
from tests.support.scripted_model import Reply

pytestmark = pytest.mark.browser


def test_reply_streams_as_text_after_a_tool_call(page, model):
    chat_with_new_agent(page, "streamer")
    rest = threading.Event()
    call = ("write_file", {"path": "plan.md", "text": "Ship."})
    model.says(Reply(calls=[call]), Reply("<hr>Saved, <b>really</b>.", hold=rest))
    send(page, "Write down the plan.")
    expect(history(page)).to_contain_text("used write_file")
    expect(page.locator("#live .prose")).to_have_text("<hr>")
    rest.set()
    expect(history(page)).to_contain_text("<hr>Saved, <b>really</b>.")
    expect(page.locator("#live")).to_be_hidden()
    assert "version 1" in model.requests["chat"][-1]["messages"][-1]["content"]


def test_stopping_or_leaving_closes_the_call_to_the_model(page, model):
    chat_with_new_agent(page, "rambler")
    model.says(*[Reply("Once upon a time", hold=threading.Event())] * 2)
    send(page, "Tell me a story.")
    expect(page.locator("#live .prose")).to_have_text("Once")
    page.get_by_role("button", name="Stop").click()
    assert model.dropped.wait(10)

    model.dropped.clear()
    page.get_by_role("button", name="Ask again").click()
    expect(page.locator("#live .prose")).to_have_text("Once")
    page.reload()
    assert model.dropped.wait(10)
    expect(history(page)).not_to_contain_text("Once")


def test_message_that_cannot_be_sent_stays_in_the_composer(page, signed_in):
    chat_with_new_agent(page, "offline")
    signed_in.set_offline(True)
    try:
        send(page, "Do not lose this.")
        expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    finally:
        signed_in.set_offline(False)
    expect(page.get_by_role("textbox", name="Message")).to_have_value("Do not lose this.")


def test_the_mcp_entries_work_as_pasted(page, server):
    create_agent(page, "desktop")
    page.get_by_role("button", name="Make a token").click()
    token = page.locator("#secret").text_content()
    code, desktop, cursor = (
        page.locator("details", has_text=name).locator("pre").text_content()
        for name in ("Claude Code", "Claude Desktop", "Cursor")
    )
    bridge, remote = (json.loads(text)["mcpServers"]["buzzsite"] for text in (desktop, cursor))
    assert remote == {"url": f"{server.url}/mcp", "headers": {"Authorization": f"Bearer {token}"}}
    assert {remote["url"], f"Authorization: Bearer {token}"} <= set(shlex.split(code))

    async def remember():
        # As a desktop application starts it: from no shell, and in no particular folder.
        started = StdioServerParameters(**bridge | {"env": bridge["env"] | {"PATH": ""}}, cwd="/")
        async with Client(started) as client:
            await client.call_tool("remember", {"text": "I like tea."})

    with ThreadPoolExecutor() as pool:  # Playwright has this thread's event loop.
        pool.submit(asyncio.run, remember()).result()
    assert "I like tea." in server.client(token).get("memories/").text


def test_pasted_examples_work_and_a_clients_messages_appear(page, server, model):
    create_agent(page, "connected")
    page.get_by_role("button", name="Make a token").click()
    token = page.locator("#secret").text_content()
    environment = os.environ | {"BUZZSITE_TOKEN": token, "NO_PROXY": "127.0.0.1"}
    examples = [page.locator("details", has_text=name) for name in ("Python", "OpenAI SDK")]
    program = "\n".join(example.locator("pre").text_content() for example in examples)
    printed = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert "Invoices go out on the 3rd." in printed
    assert "Invoices go out on the 3rd." in str(model.requests["chat"])

    api = server.client(token)
    channel = api.post("channels/", json={"name": "busy"}).json()["id"]
    session = api.post("sessions/", json={"channel": channel}).json()["id"]
    page.goto(f"/chat/{channel}/")
    said = [{"role": "user", "content": f"Line {number}."} for number in range(PAGE + 1)]
    api.post(f"sessions/{session}/messages/", json={"messages": said, "history": True})
    expect(history(page)).to_contain_text(f"Line {PAGE}.")
    page.get_by_role("link", name="Earlier messages").click()
    expect(history(page).locator("p.text")).to_have_text([line["content"] for line in said])


def test_markdown_is_drawn_as_it_streams_and_stays_inert(page, signed_in, model):
    signed_in.grant_permissions(["clipboard-read", "clipboard-write"])
    chat_with_new_agent(page, "writer")
    rest, fetched = threading.Event(), []
    page.on("request", lambda request: fetched.append(request.url))
    unsafe = "[run](javascript:alert(1)) ![chart](http://127.0.0.1/chart.png) <img src=x>"
    model.says(Reply(f"- **Ship** it\n\n```\nmake <all>\n```\n\n{unsafe}", hold=rest))
    send(page, "How do I ship?")
    expect(page.locator("#live li")).to_be_visible()
    rest.set()
    reply = history(page).locator(".prose")
    expect(reply.locator("strong")).to_have_text("Ship")
    expect(reply.get_by_role("link")).to_have_text(["Image: chart"])
    expect(reply).to_contain_text("[run](javascript:alert(1))")
    reply.get_by_role("button", name="Copy the code").click()
    expect(page.get_by_role("status")).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == "make <all>"
    assert not [url for url in fetched if url.endswith(("chart.png", "/x"))]


def test_a_thread_is_given_its_first_message(page, new_agent, model):
    api = new_agent("debugger", num_history_runs=0, recall_history="off")
    page.goto(f"/chat/{api.post('channels/', json={'name': 'bugs'}).json()['id']}/")
    send(page, "@sam it stops with KeyError 4711")
    history(page).get_by_text("KeyError 4711").hover()
    page.get_by_role("link", name="Reply in a thread").click()
    page.wait_for_url("**/?thread=*")
    model.says("A key is missing.")
    send(page, "Can you explain this?")
    expect(history(page)).to_contain_text("A key is missing.")
    assert "KeyError 4711" in str(model.requests["chat"][-1]["messages"])


def test_a_recalled_passage_leads_to_its_place_in_the_chat(page, new_agent, model):
    api = new_agent("gardener", num_history_runs=0)
    page.goto(f"/chat/{api.post('channels/', json={'name': 'garden'}).json()['id']}/")
    for said, reply in (
        ("Which plant suits shade?", "A fern suits shade, if it is kept damp."),
        ("Which plant did you say suits shade?", "It was a fern."),
    ):
        model.says(reply)
        send(page, said)
        expect(history(page)).to_contain_text(reply)
    page.get_by_role("link", name="Why did it say that?").last.click()
    passage = page.get_by_role("listitem").filter(has_text="kept damp")
    expect(passage).to_be_visible()
    assert faults_of(page) == []
    passage.get_by_role("link", name="See it in the chat").click()
    expect(page.locator("li:target")).to_contain_text("kept damp")


def test_held_back_memory_is_shared_in_one_click_and_a_lost_room_says_so(page, new_agent):
    api = new_agent("keeper")
    [memory] = save(api, "The audit is in March.")
    channel = api.post("channels/", json={"name": "lobby", "shared": True}).json()["id"]
    page.goto(f"/chat/{channel}/")
    send(page, "When is the audit?")
    expect(history(page)).to_contain_text("Held back as private")
    assert faults_of(page) == []
    page.get_by_role("button", name="Share").click()
    expect(history(page)).not_to_contain_text("Held back")
    assert api.get(f"memories/{memory}/").json()["shareable"]

    api.delete(f"channels/{channel}/").raise_for_status()
    expect(page.get_by_role("alert")).to_contain_text("no longer open to you")
