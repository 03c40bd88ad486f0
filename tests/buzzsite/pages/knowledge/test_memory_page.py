from hypothesis import given, settings
from hypothesis import strategies as st

from buzzsite.pages.knowledge.differences import differences
from tests.buzzsite.pages.visitor import answered
from tests.support.api import run_worker


def test_it_shows_the_source_and_the_replies(visitor, api, chat):
    chat.say("Hello there! I live in Ghent.")
    run_worker()
    reply, _ = answered(chat, "Where do I live?", "- In **Flanders**,\n  by `<b>`.")
    unanswered = chat.context(query="Ghent")["trace"]
    page = visitor.get(f"/knowledge/{api.memories()[0]['id']}/")
    assert "Hello there! <mark>I live in Ghent" in page.html
    assert "In Flanders, by <b>." in page.text
    assert {f"/replies/{reply}/why/", f"/traces/{unanswered}/"} <= set(page.attribute("href"))


def test_versions_show_their_differences_and_restore_once(visitor, api):
    memory = api.save("Standup is at 09:15.", key="standup")
    api.save("Standup is at 10:30.", key="standup")
    page = visitor.get(f"/knowledge/{memory['id']}/")
    assert "Standup is at <del>09:15</del><ins>10:30</ins>." in page.html
    [restore] = [action for action in page.attribute("action") if "/restore/" in action]
    visitor.post(restore)
    assert api.texts() == ["Standup is at 09:15."]
    assert "has changed since" in visitor.post(restore, expect=412).text


def test_key_links_go_both_ways_and_stay_in_the_notebook(visitor, api):
    target = api.save("Deploy from trunk.", key="deploy")
    foreign = api.for_user("ana").save("Hers.", key="rollback")
    source = api.save("See [[deploy]] and [[rollback]].")
    links = visitor.get(f"/knowledge/{source['id']}/").attribute("href")
    assert f"/knowledge/{target['id']}/" in links and f"/knowledge/{foreign['id']}/" not in links
    assert "Linked from See [[deploy]]" in visitor.get(f"/knowledge/{target['id']}/").text


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text("ab .\n<"), st.text("ab .\n<"), st.sampled_from([1, 300]))
def test_differences_add_up_to_both_texts(before, after, repeats):
    pieces = differences(before * repeats, after * repeats)
    assert "".join(text for mark, text in pieces if mark != "added") == before * repeats
    assert "".join(text for mark, text in pieces if mark != "removed") == after * repeats
