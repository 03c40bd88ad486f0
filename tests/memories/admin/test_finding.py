from urllib.parse import urlencode

from memories.models import Activity, Agent, Memory, Revision, Token, Verb
from sessions_app.models import Message
from tests.memories.admin.staff import url
from tests.support.api import Api


def search(staff, model, words, **filters):
    address = f"{url(model, 'changelist')}?{urlencode(filters)}"
    return staff.client.post(address, {"q": words}, follow=True)


def listed(response):
    return {str(row.pk) for row in response.context["cl"].result_list}


def said(response):
    return " ".join(map(str, response.context["messages"]))


def searches():
    logged = Activity.objects.filter(verb=Verb.SEARCHED)
    return sorted(logged.values_list("owner__username", "by__username", "code"))


def test_text_is_found_and_its_owner_is_told_but_no_address_holds_it(root, api, chat):
    memory, message = api.save("Müller audits us.")["id"], chat.say("Is Müller in?")
    api.save("Lunch is at noon.")
    found = search(root, Memory, "mull")
    assert listed(found) == {memory}
    assert "mull" not in str(found.redirect_chain) and "audits" not in found.text
    assert listed(search(root, Message, "müller")) == {message}
    assert searches() == [("owner", "root", "memory"), ("owner", "root", "message")]


def test_staff_without_the_permission_search_only_their_own(clerk, api):
    api.save("Müller audits us.")
    own = Api(clerk.person, "pilot").save("Müller is my dentist.")["id"]
    assert listed(search(clerk, Memory, "müller")) == {own}
    assert searches() == []


def test_filters_narrow_the_list_and_who_is_told(root, api, owner, teammate):
    scouts, pilots = api.save("Müller is in.")["id"], Api(owner, "pilot").save("Müller too.")["id"]
    Api(teammate, "scout").save("Müller is out.")
    assert listed(search(root, Memory, "müller", whose=owner.pk)) == {scouts, pilots}
    assert listed(search(root, Memory, "müller", of_agent=api.agent.pk)) == {scouts}
    assert {name for name, *_ in searches()} == {"owner"}


def test_an_action_on_a_search_from_another_sign_in_is_refused(root, clerk, api):
    [(address, _)] = search(root, Memory, "müller").redirect_chain
    assert "Search again" in clerk.client.get(address).text


def test_a_version_is_reached_and_restored_from_its_memory(root, api):
    pk = api.save("Standup is at nine.")["id"]
    api.patch(f"memories/{pk}/", {"text": "Standup is at ten."})
    memory, revision = Memory.objects.get(), Revision.objects.get()
    assert url(revision) in root.page(memory) and "Restore version 1" in root.page(revision)
    assert "1 revision" in root.page(Revision, "changelist", memory__id__exact=pk)
    pressed = {"action": "restore_selected", "_selected_action": revision.pk, "to_memory": ""}
    response = root.client.post(url(Revision, "changelist"), pressed | {"index": 0}, follow=True)
    assert (response.request["PATH_INFO"], said(response)) == (url(memory), "Restored 1 revision.")
    assert api.texts() == ["Standup is at nine."]
    assert said(root.act("restore_selected", [revision])) == "Restored 0 revisions."


def test_messages_say_what_changed_and_what_the_cap_archived(root, api, owner):
    def add(text):
        typed = root.form(Memory, "add") | {"notebook": api.notebook.pk, "text": text}
        return said(root.client.post(url(Memory, "add"), typed, follow=True))

    owner.memory_cap = 1
    owner.save()
    assert add("One.") == "Saved."
    assert "none was added" in add("one.")
    assert "1 went to the archive" in add("Two.")
    active = Memory.objects.get(state="active")
    unchanged = root.client.post(url(active), root.form(active), follow=True)
    assert said(unchanged) == "Nothing was changed."
    restored = root.act("restore_selected", list(Memory.objects.all()))
    assert said(restored) == "Restored 1 memory. To make room, 1 went to the archive."
    assert said(root.act("revoke_selected", [Token.objects.get()])) == "Revoked 1 token."
    assert said(root.act("revoke_selected", [Token.objects.get()])) == "Revoked 0 tokens."


def test_retiring_and_forgetting_are_called_so_and_name_what_goes(root, api):
    Api(root.person, "own").save("Standup is at nine.")
    question = root.page(Memory.objects.get(), "delete")
    assert "Forget 1 memory?" in question and "Standup is at nine." in question
    assert ">Retire</a>" in root.page(api.agent)
    assert "Retire selected agents" in root.page(Agent, "changelist")
    assert said(root.act("delete_selected", [api.agent])) == "Retired 1 agent."


def test_a_superuser_is_told_the_real_obstacle(root, api):
    for row in (api.notebook, root.person):
        response = root.client.get(url(row, "delete"))
        assert response.status_code == 403 and "permission" not in response.text


def test_staff_are_told_which_permission_a_row_takes(clerk, api):
    api.save("Standup is at nine.")
    assert "other owners' text" in said(clerk.act("pin_selected", [Memory.objects.get()]))
