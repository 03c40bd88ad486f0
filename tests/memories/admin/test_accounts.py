import pytest
from django.contrib.auth.models import Group, Permission
from django.urls import reverse

from memories.models import Channel, Memory, Notebook, Owner, Verb
from sessions_app.models import Message
from tests.memories.admin.staff import fill, url
from tests.support.api import Api, Chat

NEW = {"password1": "a brand new phrase", "password2": "a brand new phrase"}


def reset(staff, person, **typed):
    page = reverse("admin:auth_user_password_change", args=[person.pk])
    return staff.client.post(page, NEW | typed)


def test_staff_create_an_account_but_cannot_give_it_rights(clerk):
    clerk.add(Owner, username="ada", memory_cap=500, is_superuser="on", **NEW)
    ada = Owner.objects.get(username="ada")
    right = Permission.objects.get(codename="access_others_text")
    edited = clerk.edit(ada, is_staff="on", is_superuser="on", user_permissions=[right.pk])
    ada = Owner.objects.get(username="ada")
    assert edited.status_code == 302
    assert ada.check_password(NEW["password1"])
    assert ada.cap == 500
    assert not (ada.is_staff or ada.is_superuser or ada.get_all_permissions())


def test_a_superuser_gives_rights(root, owner):
    right = Permission.objects.get(codename="access_others_text")
    root.edit(owner, is_staff="on", user_permissions=[right.pk])
    owner = Owner.objects.get(pk=owner.pk)
    assert owner.is_staff
    assert owner.has_perm("memories.access_others_text")


def test_a_password_reset_shows_in_the_owners_activity(clerk, owner):
    assert reset(clerk, owner, password2="another").status_code == 200
    assert not owner.activity.exists()
    reset(clerk, owner)
    owner.refresh_from_db()
    assert owner.check_password(NEW["password1"])
    assert list(owner.activity.values_list("verb", "code", "by")) == [
        (Verb.CONFIGURED_OWNER, "password_reset", clerk.person.pk)
    ]


@pytest.mark.parametrize("right", ["superuser", "staff", "group", "permission", "self"])
def test_staff_cannot_take_over_an_account_with_rights(clerk, owner, right):
    target = clerk.person if right == "self" else owner
    Owner.objects.filter(pk=owner.pk).update(
        is_superuser=right == "superuser", is_staff=right == "staff"
    )
    if right == "group":
        owner.groups.create(name="auditors")
    if right == "permission":
        owner.user_permissions.add(Permission.objects.get(codename="access_others_text"))
    assert reset(clerk, target).status_code == 403
    assert clerk.client.post(url(target), {"username": "taken"}).status_code == 403
    assert clerk.delete(target).status_code == 403
    assert "field-password" not in clerk.page(target)


def test_only_a_superuser_edits_groups(clerk, root):
    group = clerk.person.groups.create(name="desk")
    assert clerk.client.post(url(group), {"name": "desk"}).status_code == 403
    assert root.add(Group, name="auditors").status_code == 302


def test_a_lower_cap_archives_at_once(clerk, api, owner):
    for text in ("The oldest.", "The middle one.", "The newest."):
        api.save(text)
    clerk.edit(owner, memory_cap=1, agreed_cap=1)
    assert api.texts() == ["The newest."]
    assert len(api.texts(state="archived")) == 2
    assert owner.activity.filter(verb=Verb.CONFIGURED_OWNER, code="cap").exists()


def test_deleting_an_owner_leaves_nothing_private_in_others_rooms(root, api, owner, teammate):
    fill(api)
    api.for_user("ada").chat("help").say("Hello")
    host = Api(teammate, "host")
    room = host.chat("team")
    Api(teammate).put(f"channels/{room.channel}/people/owner/")
    Api(owner).put(f"channels/{room.channel}/agents/scout/")
    visit = Chat(api, room.channel)
    visit.say("Said in the open", speaker="owner")
    visit.tool("mail", "A private result")

    assert root.delete(owner).status_code == 302

    assert not Owner.objects.filter(username="owner").exists()
    assert [message.content for message in Message.objects.all()] == ["[redacted]"]
    assert (Notebook.objects.count(), Channel.objects.count(), Memory.objects.count()) == (1, 1, 0)
    assert "[redacted]" in root.page(Message.objects.get())


def test_deleting_an_owner_takes_the_permission_and_is_not_for_oneself(clerk, root, owner):
    assert clerk.delete(owner).status_code == 403
    assert root.delete(root.person).status_code == 403
    root.act("delete_selected", [owner, root.person])
    assert Owner.objects.count() == 3
