def test_core_is_empty_until_written_and_reaches_every_session(api):
    assert api.get("core/") == {"text": "", "version": 0, "updated_at": None}
    assert "no core yet" in api.chat("one").context()["system"]
    api.put("core/", {"text": "I help with releases."})
    for name in ("one", "two"):
        system = api.chat(name).context()["system"]
        assert "I help with releases." in system
        assert "no core yet" not in system


def test_a_bad_edit_can_be_undone(api):
    for text in ("Good", "Bad"):
        api.put("core/", {"text": text})
    assert [core["text"] for core in api.get("core/history/")["results"]] == ["Good", "Bad"]
    assert api.post("core/restore/", {"version": 1})["text"] == "Good"


def test_an_empty_core_is_refused_unless_asked_for_by_name(api):
    api.put("core/", {"text": "Good"})
    assert "allow_empty" in api.put("core/", {"text": " \n"}, expect=400)["error"]["message"]
    assert api.get("core/")["text"] == "Good"
    assert api.put("core/", {"text": "", "allow_empty": True})["text"] == ""


def test_the_second_of_two_writers_from_one_version_conflicts(api, chat):
    for path in ("core/", f"channels/{chat.channel}/canvas/", "workspace/notes/plan.md"):
        api.put(path, {"text": "Start"}, headers={"If-Match": '"0"'})
        api.put(path, {"text": "First"}, headers={"If-Match": '"1"'})
        api.put(path, {"text": "Second"}, headers={"If-Match": '"1"'}, expect=412)
        assert api.get(path)["text"] == "First"
