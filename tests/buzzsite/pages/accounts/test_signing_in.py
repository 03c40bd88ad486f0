from django.contrib.auth.hashers import make_password
from django.test import Client

from memories.actions.accounts import setup_code
from memories.models import Owner
from tests.buzzsite.pages.visitor import HTMX, Page
from tests.conftest import PASSWORD


def sign_in(client, password, **fields):
    return client.post("/accounts/login/", {"username": "owner", "password": password, **fields})


def test_the_first_start_link_makes_one_owner_and_signs_them_in(db, client):
    link = f"/accounts/setup/{setup_code()}/"
    assert client.get("/accounts/setup/wrong/").status_code == 404
    weak = Page(client.post(link, {"username": "ada", "password1": "1", "password2": "2"}), 200)
    assert "too short" in weak.text and "differ" in weak.text and weak.fields["username"] == "ada"
    good = {"username": "ada", "password1": PASSWORD, "password2": PASSWORD}
    assert "Start with an agent" in Page(client.post(link, good, follow=True), 200).text
    assert Client().post(link, good | {"username": "eve"}).status_code == 404


def test_a_used_link_stays_dead_when_nobody_has_a_password_any_more(db, client):
    link = f"/accounts/setup/{setup_code()}/"
    client.post(link, {"username": "ada", "password1": PASSWORD, "password2": PASSWORD})
    Owner.objects.update(password=make_password(None))
    assert Client().get(link).status_code == 404
    assert Client().get(f"/accounts/setup/{setup_code()}/").status_code == 200


def test_signing_in_leads_back_but_never_off_the_site(owner, client):
    assert client.get("/drift/").url == "/accounts/login/?next=/drift/"
    assert sign_in(client, PASSWORD, next="/drift/").url == "/drift/"
    assert sign_in(client, PASSWORD, next="//example.invalid/").url == "/knowledge/"
    client.post("/accounts/logout/")
    assert client.post("/knowledge/", headers=HTMX)["HX-Redirect"].startswith("/accounts/login/")


def test_five_wrong_passwords_lock_out_the_right_one(owner, client):
    for _ in range(5):
        sign_in(client, "wrong")
    assert "Wait 15 minutes" in Page(sign_in(client, PASSWORD), 429).text


def test_a_new_password_signs_out_other_browsers_only(visitor, owner, client):
    client.force_login(owner)
    new = {"new_password1": "plum kettle drum", "new_password2": "plum kettle drum"}
    assert "incorrectly" in visitor.post("/accounts/password/", new | {"old_password": "x"}).text
    assert (
        "is changed" in visitor.post("/accounts/password/", new | {"old_password": PASSWORD}).text
    )
    assert client.get("/knowledge/").status_code == 302


def test_archiving_can_be_turned_off_and_on(visitor, owner):
    for sent in ({}, {"archive_stale": "on"}):
        visitor.post("/accounts/", sent)
        owner.refresh_from_db()
        assert owner.archive_stale is bool(sent)


def test_a_form_without_its_token_changes_nothing(owner, api):
    memory, client = api.save("Kept."), Client(enforce_csrf_checks=True)
    client.force_login(owner)
    response = client.post("/knowledge/forget/", {"id": memory["id"], "confirmed": "yes"})
    assert "Nothing was changed" in Page(response, 403).text
    assert api.texts() == ["Kept."]
