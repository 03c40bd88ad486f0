from tests.buzzsite.pages.visitor import answered
from tests.support.api import run_worker


def test_unasked_memories_rank_by_replies_until_confirmed(visitor, api, chat):
    api.save("Sign off with a smile.", kind="instruction")
    chat.say("I live in Ghent.")
    chat.say("I prefer bullet points.")
    run_worker()
    answered(chat, "Where do I live?")
    answered(chat, "Name a colour.")
    text = visitor.get("/drift/").text
    assert text.index("2 replies I prefer bullet points") < text.index("1 reply I live")
    assert "smile" not in text
    visitor.change("confirm", *api.memories(kind="preference"))
    assert "bullet points" not in visitor.get("/drift/").text


def test_prompts_count_where_no_reply_is_stored(visitor, chat):
    chat.say("I prefer bullet points.")
    run_worker()
    chat.context()
    assert "1 prompt I prefer bullet points" in visitor.get("/drift/").text
