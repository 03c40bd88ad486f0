"""Tell a person's own words from what they quoted or pasted."""

import re
from collections.abc import Iterator

from .words import phrases

_FENCE = re.compile(r"(```|~~~|\"\"\").*?(?:\1|\Z)", re.S)
_TAGGED = re.compile(r"<(blockquote|quote|pre|code|document|email|context)\b.*?(?:</\1>|\Z)", re.S)
_QUOTED = re.compile(
    r"\"[^\"]{1,4000}+\"|“[^“”]{1,4000}+”|„[^„“”]{1,4000}+[“”]|«[^«»]{1,4000}+»|「[^「」]{1,4000}+」"
    r"|(?<![\w'’])['‘](?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,600}+['’](?!\w)"
)
# A short quotation is a name or a term, unless it is somebody speaking.
_SPEECH = re.compile(phrases("i, my, we, our, me, remember, forget, je, ich, yo") + "|[我私]", re.I)
_LONGEST_TERM = 5

_PASTED_LINES = {
    "quotation": r"\s{0,8}>",
    "indented code": r"(?: {4}|\t)(?!\s{0,12}[-*•] )",
    "timed log": r".{0,24}\d\d:\d\d(?::\d\d|\])|\W{0,2}\d{4}-\d\d-\d\d[T ]\d\d:",
    "log": r"(?:\w{1,10} )?\W{0,2}(?:INFO|WARN|ERR|DEBUG|FATAL)",
    "error": r"Traceback |[\w.]{0,60}(?:Error|Exception): |(?:error|fatal|warning|panic): ",
    "shell or comment": r"(?:\$|#|//|--|/\*|\*/) ",
    "code": (
        r"(?:def|class|func|fn|function) \w{1,60} ?[(:{]|(?:const|let|var) \w{1,60} ?[=:]"
        r"|import [\w.{]{1,60}(?:$| as | from )|from [\w.]{1,80} import |SELECT |INSERT |UPDATE "
        r"|[\w.]{1,60}\(.{0,200}\)$|[\[{<][\"{\w/]{1,40}[\":>]|.{0,200}(?:[{}]|\);)$"
    ),
    "transcript": r"(?i:user|assistant|system|customer|agent|human|ai|bot|interviewer|q|a): ",
}
_PASTED_LINE = re.compile("|".join(f"(?:{line})" for line in _PASTED_LINES.values()))
_SPEAKER_LINE = re.compile(
    r"^(?!Note|Also|Update|Remember|Forget)[A-Z][a-z]{1,15}: (?:I|My|We)\b", re.M
)
_FORWARDED = re.compile(
    r"^(?:-{2,12} ?(?:Forwarded|Original) message|Begin forwarded|From: .{0,100}@|Subject: "
    r"|Dear [A-Z])",
    re.M | re.I,
)
_LETTER = re.compile(
    r"^(?:Hi|Hello|Hey) [\w .]{1,30},\n(?=(?s:.{1,4000}?)\n"
    r"(?:Best|Thanks|Cheers|Sincerely|(?:\w+ )?[Rr]egards),\n[A-Z])",
    re.M,
)
# Before a colon, these announce that the rest of the message is somebody else's text.
_ANNOUNCES = phrases("""wrote, writes, said, says, sent, replied, posted, reads, asked, told me,
    translate, summari[sz]e, proofread, rewrite, rephrase, reword, paraphrase, shorten, polish,
    classify, pasted?, pasting, quote, forwarded, forwarding, fwd, transcript, excerpt, lyrics,
    example, sample, draft, grammar, typos, cover letter, template, role-?play, here(?:'s| is) what,
    (?:this|the|an?|his|her|their|following) (?:email|mail|message|text|review|tweet|post|comment),
    (?:this|the|following) (?:paragraph|sentence|article|bio|letter|log|output|ticket),
    from (?:the|an?|our|my) \\w+, écrit, schrieb, escribió, traduis, übersetze, traduce""")
_INTRODUCTION = re.compile(
    rf"{_ANNOUNCES}[^:\n.!?]{{0,60}}+(?::(?=\s)|[.?]?\n\n)|(?:翻译|说)：", re.I
)
# How a coding agent opens a tool's result that it sends as the user's text.
_TOOL_RESULT = re.compile(
    r"^(?:\[[^\n\]]{1,200}\] ?(?:result|output|response)|(?:tool|function|command)[ _](?:call )?"
    r"(?:result|output|response)[^\n:]{0,80}|observation|(?:result|output|contents?) (?:of|from) "
    r"[^\n:]{1,120}):|<(?:tool|function)[_-](?:results?|response|output)",
    re.M | re.I,
)
# A last line that asks about the text above it.
_ASKS_ABOUT_IT = re.compile(
    r"\n[^\n]{0,40}\b(?:(?:answer|reply to|respond to|handle|translate|proofread|classify|triage)"
    r" (?:this|that|it|them|him|her|the above)|summari[sz]e|tl;?dr)\b[^\n]{0,60}\Z",
    re.I,
)
_LINE = re.compile(r"[^\n]+")
_NOT_BREAK = re.compile(r"[^\n]")
_OWN_REQUEST = re.compile(phrases("remember, keep in mind, don't forget, like i, as i"), re.I)

HIDDEN = "\ufffc"


def own_words(text: str) -> str:
    """The message without its quoted, fenced and pasted parts."""
    return re.sub(f"{HIDDEN}+", "\n", hide_borrowed(text)).strip()


def hide_borrowed(text: str) -> str:
    """The message with each borrowed character replaced by HIDDEN, so that offsets still hold."""
    for block in (_FENCE, _TAGGED):
        text = block.sub(lambda found: _hide(found[0]), text)
    text = _QUOTED.sub(_hide_speech, text)
    start = min(_paste_starts(text), default=len(text))
    text = text[:start] + _hide(text[start:])
    return _LINE.sub(lambda line: _hide(line[0]) if _PASTED_LINE.match(line[0]) else line[0], text)


def _paste_starts(text: str) -> Iterator[int]:
    if _ASKS_ABOUT_IT.search(text[-200:].rstrip()) and "\n\n" in text and HIDDEN not in text:
        yield 0
    for opening in (_FORWARDED, _LETTER, _SPEAKER_LINE, _TOOL_RESULT):
        if found := opening.search(text):
            yield found.start()
    for found in _INTRODUCTION.finditer(text):
        before = text[max(0, found.start() - 40) : found.start()]
        # When marks or a fence follow, they show where the pasted part ends.
        marked = text[found.end() : found.end() + 8].lstrip().startswith((HIDDEN, ">"))
        if not marked and not _OWN_REQUEST.search(before):
            yield found.end()
            return


def _hide_speech(found: re.Match[str]) -> str:
    length = len(found[0].split())
    is_speech = length > _LONGEST_TERM or (len(found[0]) > 6 and _SPEECH.search(found[0]))
    return _hide(found[0]) if is_speech else found[0]


def _hide(text: str) -> str:
    return _NOT_BREAK.sub(HIDDEN, text)
