"""The admin changes only what it was asked to, and asks before a loss."""

import pytest
from django.contrib.auth.models import Group, Permission

from memories.models import Activity, Channel, Memory, Owner, Token
from sessions_app.models import Message
from tests.buzzsite.pages.visitor import Page, Visitor, leave_unused
from tests.memories.admin.staff import FormValues, Staff, errors, url
from tests.support.api import Api, run_worker


@pytest.mark.parametrize(
    ("action", "pinned"),
    [("unpin_selected", False), ("pin_selected", True), ("restore_selected", False), ("", False)],
)
def test_what_would_change_nothing_neither_confirms_nor_uses(root, api, action, pinned):
    leave_unused(api.save("Apples", pinned=pinned), days=50)
    Memory.objects.update(confirmed=False)
    before = list(Memory.objects.values())
    if action:
        assert b" 0 memories." in root.act(action, [Memory.objects.get()]).content
    else:
        assert root.edit(Memory.objects.get()).status_code == 302
    assert list(Memory.objects.values()) == before


def test_a_stale_owner_form_does_not_bring_an_account_back(root, api, owner):
    stale = root.form(owner)
    assert root.edit(owner, is_active=[]).status_code == 302
    for _ in range(2):
        refused = root.client.post(url(owner), stale | {"email": "new@example.com"})
        assert "changed since you opened it" in str(errors(refused))
    api.get("memories/", expect=401)
    assert root.edit(owner, email="new@example.com").status_code == 302
    api.get("memories/", expect=401)


def test_signing_in_does_not_make_an_owners_form_stale(root, owner):
    form = root.form(owner)
    Visitor(owner)
    assert root.client.post(url(owner), form | {"email": "new@example.com"}).status_code == 302


def test_a_stale_channel_form_drops_no_member(root, chat, owner_api, teammate, stranger):
    channel = Channel.objects.get()
    stale = root.form(channel)
    owner_api.put(f"channels/{chat.channel}/people/teammate/")
    assert errors(root.client.post(url(channel), stale | {"people": "stranger"}))
    assert list(channel.people.all()) == [teammate]


def test_a_stale_group_form_hands_back_no_permission(root):
    group = Group.objects.create(name="support")
    group.permissions.add(Permission.objects.get(codename="access_others_text"))
    stale = root.form(group)
    assert root.edit(group, permissions=[]).status_code == 302
    assert errors(root.client.post(url(group), stale))
    assert not group.permissions.exists()


def test_staff_who_may_only_look_still_see_a_group(clerk):
    page = clerk.page(Group.objects.create(name="support"))
    assert "support" in page and "Drawn from" not in page


def test_a_lower_cap_asks_with_the_count_and_erases_nothing(root, api, owner):
    for number in range(14):
        api.save(f"Note {number}")
    asked = root.edit(owner, memory_cap="2")
    assert "would archive 12 " in str(errors(asked))
    agreed = FormValues(asked).values
    assert "would archive 13 " in str(
        errors(root.client.post(url(owner), agreed | {"memory_cap": "1"}))
    )
    assert len(api.texts()) == 14

    assert root.client.post(url(owner), agreed).status_code == 302
    api.save("One more")
    assert (len(api.texts()), len(api.texts(state="archived"))) == (2, 13)


@pytest.mark.parametrize("right", ["is_active", "is_staff", "is_superuser"])
def test_the_last_superuser_cannot_shut_everybody_out(db, right):
    root = Staff(Owner.objects.create_superuser("root", password="a long enough one"))
    assert root.edit(root.person, **{right: []}).status_code == 409
    assert Owner.objects.filter(**{right: True}).exists()
    Owner.objects.create_superuser("deputy", password="a long enough one")
    assert root.edit(root.person, **{right: []}).status_code == 302


def test_the_last_superuser_cannot_give_up_their_password(db):
    root = Staff(Owner.objects.create_superuser("root", password="a long enough one"))
    path = f"/admin/memories/owner/{root.person.pk}/password/"
    answer = root.client.post(path, {"usable_password": "false", "unset-password": "yes"})
    assert answer.status_code == 409
    assert Owner.objects.get().has_usable_password()


@pytest.mark.parametrize("is_own", [True, False])
def test_adding_under_a_key_in_use_asks_first(root, api, is_own):
    api = Api(root.person, "mine") if is_own else api
    api.save("Staging is at alpha.", key="staging")
    asked = root.add(Memory, notebook=api.notebook.pk, text="Staging is at beta.", key="staging")
    assert ("Staging is at alpha." in str(errors(asked))) == is_own
    assert api.texts() == ["Staging is at alpha."]
    assert root.client.post(url(Memory, "add"), FormValues(asked).values).status_code == 302
    assert api.texts() == ["Staging is at beta."]


def test_reloading_the_new_token_page_makes_no_second_token(root):
    form = root.form(Token, "add")
    assert b"bz_" in root.client.post(url(Token, "add"), form).content
    reloaded = root.client.post(url(Token, "add"), form)
    assert "made its token already" in str(errors(reloaded))
    assert Token.objects.count() == 1
    root.client.post(url(Token, "add"), FormValues(reloaded).values)
    assert Token.objects.count() == 2


@pytest.mark.parametrize("forget", [True, False])
def test_redacting_asks_first_and_offers_to_forget_what_was_learned(root, forget):
    api = Api(root.person, "mine")
    chat = api.chat()
    message = chat.say("I live in Tromsvik.")
    run_worker()
    asked = root.client.post(
        url(Message, "changelist"), {"action": "redact_selected", "_selected_action": message}
    )
    offered = Page(asked, 200)
    assert "Forget “I live in Tromsvik.”" in offered.text
    assert chat.history() == ["I live in Tromsvik."]

    ticked = {"forget": Memory.objects.get().pk} if forget else {}
    root.client.post(url(Message, "changelist"), offered.fields | ticked)
    assert chat.history() == ["[redacted]"]
    assert api.texts() == ([] if forget else ["I live in Tromsvik."])
    assert "Tromsvik" not in Visitor(root.person).get(f"/chat/{chat.channel}/").text


def test_redacting_shows_no_text_of_another_owner(root, chat):
    message = chat.say("I live in Tromsvik.")
    run_worker()
    data = {"action": "redact_selected", "_selected_action": message}
    page = Page(root.client.post(url(Message, "changelist"), data), 200)
    assert "Forget memory" in page.text and "Tromsvik" not in page.text


def test_a_reading_still_names_staff_whose_account_is_gone(root, api, owner):
    api.save("Apples")
    reader = Staff(Owner.objects.create_superuser("rhea"))
    reader.page(Memory.objects.get())
    assert root.delete(reader.person).status_code == 302
    Owner.objects.create_user("rhea")
    assert Activity.objects.get(verb="read").by is None
    assert "rhea (account deleted), through the admin" in Visitor(owner).get("/activity/").text
