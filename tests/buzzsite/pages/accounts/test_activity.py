from memories.models import Owner
from tests.buzzsite.pages.visitor import Visitor
from tests.support.api import run_worker
from tests.support.scripted_model import Reply


def test_it_says_who_did_each_thing_and_drops_forgotten_text(visitor, api):
    memory = api.save("The vault is in Ghent.")
    text = visitor.get("/activity/", show="learned").text
    assert "Saved a memory scout The vault is in Ghent. scout, through the API" in text
    visitor.post("/knowledge/forget/", {"id": memory["id"], "confirmed": "yes"})
    text = visitor.get("/activity/").text
    assert "Forgot a memory scout You, through a page" in text and "Ghent" not in text


def test_a_read_by_staff_is_shown_with_their_name(visitor, api):
    memory = api.save("Private.")
    root = Visitor(Owner.objects.create_superuser("root"))
    root.client.get(f"/admin/memories/memory/{memory['id']}/change/")
    assert "Staff root, through the admin" in visitor.get("/activity/", show="staff").text


def test_learning_that_fails_now_is_explained(visitor, chat, model):
    model.says(Reply(status=500), purpose="learn")
    chat.say("Our standup is at 09:15.")
    run_worker()
    text = visitor.get("/activity/").text
    assert "scout could not learn from 1 message. The model server failed." in text
