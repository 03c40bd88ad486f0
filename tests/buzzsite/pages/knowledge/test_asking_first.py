"""The pages erase, replace and hand out only what they showed."""

import json

import pytest

from memories.models import Token
from tests.buzzsite.pages.visitor import leave_unused


@pytest.mark.parametrize("state", ["active", "archived"])
def test_clear_old_keeps_what_arrived_after_the_preview(visitor, api, state):
    leave_unused(api.save("Shown."), days=100)
    leave_unused(used := api.save("Used since."), days=100)
    preview = visitor.get("/knowledge/clear-old/")
    late = [
        {"text": f"Late {n}.", "last_used_at": "2020-01-01", "state": state} for n in ("one", "two")
    ]
    api.post(
        "import/", {"format": "buzzsite-export", "version": 1, "notebooks": [{"memories": late}]}
    )
    api.patch(f"memories/{used['id']}/", {"pinned": True})

    done = visitor.post("/knowledge/clear-old/", preview.fields)
    assert "Erased 1 memory. Kept 2 memories" in done.text
    kept = api.texts() + api.texts(state="archived")
    assert sorted(kept) == ["Late one.", "Late two.", "Used since."]


def test_adding_under_a_key_in_use_shows_the_other_text_and_asks(visitor, api):
    held = api.save("Staging is at alpha.", key="staging")
    typed = {"agent": "scout", "kind": "fact", "text": "Staging is at beta.", "key": "staging"}

    def consent_on(page):
        [value] = [tag["value"] for _, tag in page.tags if tag.get("name") == "consent"]
        return {"consent": value}

    asked = visitor.post("/knowledge/add/", typed)
    assert "Staging is at alpha." in asked.text
    api.patch(f"memories/{held['id']}/", {"text": "Staging is at gamma."})
    asked = visitor.post("/knowledge/add/", typed | consent_on(asked))
    assert api.texts() == ["Staging is at gamma."]
    visitor.post("/knowledge/add/", typed | consent_on(asked))
    assert api.texts() == ["Staging is at beta."]


def test_the_banner_restores_no_more_of_a_long_archive_than_fits(visitor, api, settings):
    settings.MEMORY_CAP = 2
    for number in range(15):
        api.save(f"Note {number}")
    assert (
        "Restored 2 memories." in visitor.post("/knowledge/archived/", {"action": "restore"}).text
    )
    assert api.texts() == ["Note 11", "Note 12"]


def test_reloading_the_page_of_a_new_token_makes_no_second(visitor, api):
    path = f"/agents/{api.agent.pk}/connect/"
    form, before = visitor.get(path).fields, Token.objects.count()
    made = visitor.post(path, form)
    assert "made its token already" in visitor.post(path, form).text
    assert Token.objects.count() == before + 1
    visitor.post(path, made.fields)
    assert Token.objects.count() == before + 2


@pytest.mark.parametrize(
    ("filters", "texts", "whose"),
    [
        ("user_id=+", {"Mine.", "Be brief."}, "of the owner."),
        ("user_id=ana", {"Hers."}, "of 1 end user."),
        ("", {"Mine.", "Be brief.", "Hers."}, "of the owner and of 1 end user."),
        ("kind=fact", {"Mine.", "Hers."}, "of the owner and of 1 end user."),
        ("user_id=+&kind=instruction", {"Be brief."}, "of the owner."),
        ("state=archived", set(), "It holds nothing."),
    ],
)
def test_an_export_keeps_to_the_filters_and_says_whose_it_holds(
    visitor, api, filters, texts, whose
):
    api.save("Mine.")
    api.save("Be brief.", kind="instruction")
    api.for_user("ana").save("Hers.")
    links = visitor.get(f"/knowledge/?{filters}").attribute("href")
    [link] = [link for link in links if link.endswith("#export_agent")]
    form = visitor.get(link.removesuffix("#export_agent")).fields
    asked = {name: form[name] for name in ("agent", "user_id", "kind", "state") if name in form}
    response = visitor.get("/knowledge/export/", **asked).response
    notebooks = json.loads(response.content)["notebooks"]
    assert {memory["text"] for book in notebooks for memory in book["memories"]} == texts
    assert whose in response["Buzzsite-Notice"]
