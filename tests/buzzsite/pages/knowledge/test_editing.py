from memories.models import Account


def form_of(visitor, memory):
    path = f"/knowledge/{memory['id']}/edit/"
    return path, visitor.get(path).fields


def test_added_text_is_kept_exactly_apart_from_crlf(visitor, api):
    typed = {"text": "  Two\r\n\tlines ", "topics": "ops, release", "user_id": "ana"}
    visitor.post("/knowledge/add/", visitor.get("/knowledge/add/").fields | typed)
    [memory] = api.for_user("ana").memories()
    assert (memory["text"], memory["topics"]) == ("  Two\n\tlines ", ["ops", "release"])


def test_adding_a_text_again_keeps_how_it_was_filed(visitor, api):
    api.save("Be brief.", kind="instruction", pinned=True)
    visitor.post("/knowledge/add/", visitor.get("/knowledge/add/").fields | {"text": "be brief."})
    [memory] = api.memories()
    assert (memory["kind"], memory["pinned"]) == ("instruction", True)


def test_a_refused_memory_keeps_what_was_typed_and_leaves_nothing(visitor, api):
    typed = {"text": "x" * 70_000, "user_id": "ana", "app": "jira"}
    page = visitor.post("/knowledge/add/", visitor.get("/knowledge/add/").fields | typed)
    assert "limited to 64 KiB" in page.text
    assert typed.items() <= page.fields.items()
    assert not Account.objects.filter(user_id="ana").exists()


def test_editing_the_text_leaves_every_other_field(visitor, api, chat):
    filed = {"key": " k", "topics": ["a, b"], "pinned": True, "kind": "mapping", "app": "jira"}
    memory = api.save("Old.", scope="channel", channel=chat.channel, **filed)
    path, fields = form_of(visitor, memory)
    page = visitor.post(path, fields | {"text": "New."}, htmx=True)
    assert "memories-changed" in page.response["HX-Trigger"]
    assert (filed | {"text": "New.", "channel": chat.channel}).items() <= api.memories()[0].items()


def test_saving_an_untouched_form_makes_no_version(visitor, api):
    memory = api.save("\nOne\r\ntwo\n")
    visitor.post(*form_of(visitor, memory))
    assert [(m["text"], m["version"]) for m in api.memories()] == [("\nOne\r\ntwo\n", 1)]


def test_a_stale_edit_shows_both_texts_and_can_then_be_saved(visitor, api):
    memory = api.save("First.")
    path, fields = form_of(visitor, memory)
    api.patch(f"memories/{memory['id']}/", {"text": "Theirs."})
    page = visitor.post(path, fields | {"text": "Mine."})
    assert "Not saved" in page.text and "Theirs." in page.text
    assert api.texts() == ["Theirs."]
    visitor.post(path, page.fields)
    assert api.texts() == ["Mine."]


def test_a_key_that_is_taken_is_an_error_of_the_form(visitor, api):
    api.save("One.", key="taken")
    path, fields = form_of(visitor, api.save("Two."))
    page = visitor.post(path, fields | {"key": "taken", "text": "Two, edited."})
    assert "has this key" in page.text and page.fields["text"] == "Two, edited."


def test_a_stale_edit_names_the_scope_that_saving_again_would_widen(visitor, api, chat):
    memory = api.save("First.")
    path, fields = form_of(visitor, memory)
    api.patch(f"memories/{memory['id']}/", {"scope": "channel", "channel": chat.channel})
    page = visitor.post(path, fields | {"text": "Mine."})
    assert "Only #general" in page.text and "That also changes: Scope." in page.text
