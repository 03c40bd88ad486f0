import pytest

SMALL_TALK = (
    ("How do tides work?", "The moon pulls on the oceans."),
    ("Who painted The Night Watch?", "Rembrandt did."),
    ("How long should an egg boil?", "About seven minutes."),
    ("Is a tomato a fruit?", "To a botanist it is."),
)


def bury(chat, **fields):
    """Push all that was said so far out of the replayed runs."""
    chat.post(
        *(
            message
            for asked, answer in SMALL_TALK
            for message in (
                {"role": "user", "content": asked, **fields},
                {"role": "assistant", "content": answer},
            )
        ),
        history=True,
    )


def tell(chat, content, role="user", **fields):
    """Say something from which nothing is learned, and return its id."""
    return chat.post({"role": role, "content": content, **fields}, history=True)["ids"][0]


def recalled(chat, query=None, **fields):
    context = chat.context(query=query, **fields)
    assert all(
        passage["text"].split("\n")[0] in context["system"] for passage in context["passages"]
    )
    return " | ".join(passage["text"] for passage in context["passages"])


@pytest.fixture(autouse=True)
def no_summary(request):
    """A summary quotes the conversation too, and would pass for a passage."""
    if "api" in request.fixturenames:
        request.getfixturevalue("api").configure(create_session_summary=False)
