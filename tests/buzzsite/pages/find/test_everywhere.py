from django.db import connection
from django.test.utils import CaptureQueriesContext

from memories.models import Channel, Memory
from sessions_app.recall.everywhere import MOST_SHOWN, Place
from tests.buzzsite.pages.visitor import Visitor
from tests.support.api import Api, Chat, run_worker


def fill(api, name="general"):
    """Put Müller in every kind of place."""
    api.configure(instructions="Be exact.\nDefer to Müller.")
    chat = api.chat(name)
    api.save("Müller audits us in May.")
    moved = api.save(f"The {name} contact is Müller.")
    api.patch(f"memories/{moved['id']}/", {"text": f"The {name} contact is Okafor."})
    api.put("core/", {"text": "Ask Müller."})
    api.put("core/", {"text": "I keep the books.\nAsk Müller first."})
    api.put(f"channels/{chat.channel}/canvas/", {"text": "Müller signs."})
    api.put(f"channels/{chat.channel}/canvas/", {"text": "Nobody signs."})
    api.put(f"{chat.path}task/", {"text": "Close the year.\nRing Müller."})
    api.put("workspace/plan.md", {"text": "One\nPay Müller\nThree"})
    api.put("workspace/mueller/Müller.md", {"text": "A contract."})
    chat.post({"role": "user", "content": "Has Müller sent the 2024 audit to us?"}, history=True)
    chat.tool("mail", "From: MULLER")
    chat.reply("Not yet.")
    channel = Channel.objects.get(pk=chat.channel)
    channel.title = "Müller's audit"
    channel.save()
    run_worker()
    return chat


def find(visitor, words, **fields):
    return visitor.post("/find/", {"q": words, **fields}, htmx=True)


def counts(page):
    return {group.place: group.count for group, _ in page.response.context["groups"]}


def tokens(page):
    return [tag["value"] for _, tag in page.tags if tag.get("name") == "hit"]


def test_it_finds_every_place_and_erases_the_words_and_little_else(visitor, api):
    chat = fill(api)
    page = find(visitor, "muller")
    everywhere = dict.fromkeys(set(Place) - {Place.EVIDENCE}, 1)
    assert counts(page) == everywhere | {Place.MESSAGE: 2, Place.FILE: 2}
    assert not [link for link in page.attribute("href") if "ller" in link]
    for link in {tag["href"] for _, tag in page.tags if tag.get("id", "").startswith("text-of")}:
        assert visitor.client.get(link, follow=True).status_code == 200

    preview = find(visitor, "muller", step="preview", hit=tokens(page))
    assert "The whole file is deleted." in preview.text and "I keep the books" not in preview.text
    assert counts(find(visitor, "muller")) == counts(page)

    assert "kept nowhere" in find(visitor, "muller", step="erase", hit=tokens(preview)).text
    run_worker()
    assert "kept nowhere" in find(visitor, "muller").text
    assert api.texts() == ["The general contact is Okafor."]
    assert api.get("core/")["text"] == "I keep the books."
    assert api.get(f"channels/{chat.channel}/canvas/")["text"] == "Nobody signs."
    assert api.get("workspace/plan.md")["text"] == "One\nThree"
    assert chat.state()["task"] == "Close the year."
    assert chat.history() == ["[redacted]", "Not yet."]
    assert api.notebook.agent.instructions == "Be exact."


def test_words_that_a_memory_cites_are_found_once_their_channel_is_gone(visitor, api, owner_api):
    chat = api.chat()
    [memory] = chat.command("Remember that Müller audits us.")["memories"]
    api.patch(f"memories/{memory['id']}/", {"text": "An outsider audits us."})
    assert Place.EVIDENCE not in counts(find(visitor, "müller"))
    owner_api.delete(f"channels/{chat.channel}/")
    page = find(visitor, "müller")
    assert counts(page) == {Place.VERSION: 1, Place.EVIDENCE: 1}
    assert "kept nowhere" in find(visitor, "müller", step="erase", hit=tokens(page)).text


def test_preview_names_what_a_message_taught_and_stays(visitor, chat):
    chat.command("Remember that Müller audits us.")
    said = [token for token in tokens(find(visitor, "müller")) if token.startswith("message")]
    assert "and staying" in find(visitor, "müller", step="preview", hit=said).text


def test_nothing_goes_if_some_of_it_changed_after_the_preview(visitor, api):
    api.save("Müller audits us.")
    api.put("core/", {"text": "Ask Müller."})
    previewed = tokens(find(visitor, "müller"))
    api.put("core/", {"text": "Ask Müller.\nMüller's number is new."})
    assert "Nothing was erased" in find(visitor, "müller", step="erase", hit=previewed).text
    assert api.texts() == ["Müller audits us."]


def test_a_member_finds_the_rooms_history_and_erases_only_their_own(visitor, room, teammate):
    pilot = Api(teammate, "pilot")
    Api(teammate).put(f"channels/{room.channel}/agents/pilot/")
    room.say("Müller is late.", speaker="owner")
    room.tool("mail", "Müller's private letter")
    Chat(pilot, room.channel).say("Müller rang me.", speaker="teammate")
    owners, member = tokens(find(visitor, "müller late")), Visitor(teammate)
    page = find(member, "müller")
    assert "Müller is late." in page.text and "private letter" not in page.text
    assert "Nothing was erased" in find(member, "müller", step="erase", hit=owners).text
    find(member, "müller", step="erase", hit=tokens(page))
    assert room.history() == ["Müller is late.", "[redacted]"]


def test_it_counts_all_and_shows_the_latest(visitor, chat):
    said = [{"role": "user", "content": f"Crate {n}."} for n in range(MOST_SHOWN + 2)]
    chat.post(*said, history=True)
    page = find(visitor, "crate")
    assert counts(page)[Place.MESSAGE] == MOST_SHOWN + 2
    assert f"Crate {MOST_SHOWN + 1}." in page.text and "Crate 1." not in page.text


def test_a_damaged_record_is_never_taken_for_nothing(visitor, api):
    Memory.objects.filter(pk=api.save("Müller audits us.")["id"]).update(sealed_text=b"\x01" * 60)
    assert "1 damaged record could not be searched" in find(visitor, "müller").text


def test_queries_do_not_grow_and_a_search_writes_nothing(visitor, owner, api):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            find(visitor, "müller")
        assert all(query["sql"].startswith(("SELECT", "DECLARE")) for query in captured)
        return len(captured)

    fill(api)
    few = queries()
    fill(Api(owner, "clerk", user_id="ada"), "second")
    assert queries() == few
