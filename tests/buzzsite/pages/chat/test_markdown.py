from html.parser import HTMLParser

import pytest

from buzzsite.pages.chat.markdown import MOST_CHARS, render_markdown


class Tags(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.found = []
        self.feed(render_markdown(markdown))

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        '<a href="https://example.com">here</a>',
        "[a](javascript:alert(1))",
        "[a](  JaVaScRiPt:alert(1))",
        "[a](java&#115;cript:alert(1))",
        "[a][1]\n\n[1]: vbscript:x",
        "<javascript:alert(1)>",
        "[a](data:text/html,<b>)",
        "![a](data:image/png;base64,AAAA)",
        "[a](/knowledge/clear-old/)",
        "[a](//example.com)",
        "x" * MOST_CHARS + "<b>late</b>",
    ],
    ids=lambda text: text[-30:],
)
def test_markup_and_unsafe_links_stay_text(text):
    assert {tag for tag, _ in Tags(text).found} == {"p"}


def test_an_image_is_only_a_link():
    [_, (tag, link)] = Tags('![<b>"chart](https://example.com/?secret=1)').found
    assert (tag, link["href"]) == ("a", "https://example.com/?secret=1")
    assert "noreferrer" in link["rel"]


def test_code_is_escaped_and_can_be_copied():
    html = render_markdown('```"><b>\nif a < b: print("<i>")\n```')
    assert "if a &lt; b: print(&quot;&lt;i&gt;&quot;)" in html
    assert "data-copy" in html and "<b>" not in html


def test_a_table_needs_no_inline_style():
    found = Tags("| a | b |\n|---|--:|\n| 1 | 2 |").found
    assert ("td", {"class": "right"}) in found
    assert not [tag for tag, attributes in found if "style" in attributes]


def test_reply_is_drawn_while_it_streams_and_afterwards(visitor, chat, model):
    model.says("- **Ship** it")
    events = visitor.say(chat.channel, "Is *this* ready?")
    assert next(text for kind, text in events if kind == "drawn").startswith("<ul>")
    page = visitor.read("channel", chat.channel)
    assert "<li><strong>Ship</strong> it</li>" in page
    assert "Is *this* ready?" in page


def test_a_commands_reply_quotes_memories_as_they_are(visitor, api, chat):
    api.save("The entry point is __main__.py")
    visitor.say(chat.channel, "What do you remember?")
    assert "__main__.py" in visitor.read("channel", chat.channel)
