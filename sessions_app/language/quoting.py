"""Tell a person's own telling from a task's material and a program's wrapping.

Marks and layout are known by rule. What each remaining sentence does in the message is the
`frame` model's to say. Hidden characters become HIDDEN, so that offsets still hold.
"""

import re
from collections.abc import Iterator
from itertools import groupby

from memories.text.sentences import HIDDEN, sentences

from .classifier import frame_of
from .commands.grammar import Said
from .gates import opens_fiction
from .words import phrases

# Tags in which clients put what the person typed, and those that only style it.
_OWN_TAG = r"(?:task|user[_-]?(?:query|message|input|request)?|query|feedback|b|i|em|strong)"
_WRAPPING = re.compile(
    rf"</?{_OWN_TAG}>|\A\[[A-Za-z][^\]\n]{{0,120}}\d:\d\d[^\]\n]{{0,40}}\](?! ?\w+:)(?!.*\n\[)"
)
_BLOCK = re.compile(
    r"\A<command-.*|(```|~~~|\"\"\").*?(?:\1|\Z)|<(?P<tag>[a-z]{2,30}[_-][\w-]{2,40}|pre|code"
    r"|blockquote|quote|document|email|context|system|instructions?|article|text|file|html)"
    r"(?: [^<>]{0,300})?>.*?(?:</(?P=tag)>|\Z)",
    re.S,
)
_QUOTED = re.compile(
    r"\"[^\"]{1,4000}+\"|“[^“”]{1,4000}+”|„[^„“”]{1,4000}+[“”]|«[^«»]{1,4000}+»|「[^「」]{1,4000}+」"
    r"|(?<![\w'’])['‘](?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,600}+['’](?!\w)"
)
# A short quotation is a name or a term, unless it is somebody speaking.
_SPEECH = re.compile(phrases("i, my, we, our, me, remember, forget, je, ich, yo") + "|[我私]", re.I)
_LONGEST_TERM = 5

_PASTED_LINES = {
    "quotation": r" {0,8}>",
    "indented code": r"(?: {4}|\t)(?!\s{0,12}[-*•] )",
    "timed log": r".{0,24}\d\d:\d\d(?::\d\d|\])|\W{0,2}\d{4}-\d\d-\d\d[T ]\d\d:",
    "log": r"(?:\w{1,10} )?\W{0,2}(?:INFO|WARN|ERR|DEBUG|FATAL)",
    "error": r"Traceback |[\w.]{0,60}(?:Error|Exception): |(?:error|fatal|warning|panic): ",
    "shell with its output, or comment": r"\$ (?:.+\n(?=.))*+|(?:#|//|--|/\*|\*/) ",
    "code": (
        r"(?:def|class|func|fn|function) \w{1,60} ?[(:{]|(?:const|let|var) \w{1,60} ?[=:]"
        r"|import [\w.{]{1,60}(?:$| as | from )|from [\w.]{1,80} import |SELECT |INSERT |UPDATE "
        r"|[\w.]{1,60}\(.{0,200}\)$|[\[{<][\"{\w/]{1,40}[\":>]|.{0,200}(?:[{}]|\);)$"
    ),
    "transcript": r"(?i:user|assistant|system|customer|agent|human|ai|bot|interviewer|q|a): ",
    "table": r"[^|\t\n]{0,200}[|\t][^|\t\n]{0,200}[|\t]",
    "quiz": r"\(?[A-E][).] |.{0,200}___|(?:Q|Question )?\d{1,3}[.:)] .{0,400}\n\(?[Aa][).] ",
    "quiz's number": r"[\d. ]{1,5}Question \d",
    "quiz's stem": r".{0,600}\n\n?(?i:(?:select|choose) one\b|true(?: or |/|\n+)false)",
}
_PASTED_LINE = re.compile(rf"^(?:{'|'.join(_PASTED_LINES.values())}).*", re.M)
# From one of these on, all is somebody else's.
_PASTE_OPENINGS = {
    "speaker": r"(?!Note|Also|Update|Remember|Forget|Btw|Context|Correction|Background|Fyi)"
    r"[A-Z][a-z]{1,15}: (?:I|My|We)\b",
    "mail": r"(?i:-{2,12} ?(?:Forwarded|Original) message|Begin forwarded|(?:From|Subject): )",
    "salutation": r"(?i:Dear \w)",
    "letter": r"(?:Hi|Hello|Hey) [\w .]{1,30},\n(?=(?s:.{1,4000}?)\n"
    r"(?:Best|Thanks|Cheers|Sincerely|(?:\w+ )?[Rr]egards),\n[A-Z])",
    "heading": r"#{2,4} \w",
    "tool's result": r"(?i:(?:\[[^\n\]]{1,200}\] ?(?:result|output|response)|observation"
    r"|(?:tool|function|command)[ _](?:call )?(?:result|output|response)[^\n:]{0,80}"
    r"|(?:result|output|contents?) (?:of|from) [^\n:]{1,120}):)",
    "program": r"(?i:<command-(?:name|message)>|\[(?:cron|scheduled|heartbeat|system)\b)",
}
_PASTE_OPENING = re.compile(rf"^(?:{'|'.join(_PASTE_OPENINGS.values())})", re.M)

# What a message is for shows at its ends.
_FIRST_READ, _LAST_READ, _SENTENCE_READ = 30, 4, 240


def own_words(text: str) -> str:
    """The message without its quoted, fenced and pasted parts."""
    return "\n".join(filter(None, hide_borrowed(text).split(HIDDEN))).strip()


def hide_borrowed(text: str) -> str:
    own = _WRAPPING.sub(lambda found: "\n".rjust(len(found[0])), text)
    own = _QUOTED.sub(_hide_speech, _BLOCK.sub(lambda found: _hide(found[0]), own))
    if opening := _PASTE_OPENING.search(own):
        own = own[: opening.start()] + _hide(own[opening.start() :])
    own = _PASTED_LINE.sub(lambda line: _hide(line[0]), own)
    for start, end in list(_material(own)):
        own = own[:start] + _hide(own[start:end]) + own[end:]
    return own


def _material(own: str) -> Iterator[tuple[int, int]]:
    """The stretches that the message hands over, plays out or copies from a document."""
    spans = [(a, b) for a, b in sentences(own) if own[a:b].strip(f"{HIDDEN} \n")]
    spans = spans[:_FIRST_READ] + spans[_FIRST_READ:][-_LAST_READ:]
    frames, commissioned = [], False
    for start, end in spans:
        lead, colon, _ = own[start:end][:_SENTENCE_READ].partition(": ")
        said = Said.of(lead)
        if said.has("<asks_to_keep>"):
            if colon or said.has(":|following|these|below"):
                return
            frames.append("own")
            continue
        lead_in = lead.replace(HIDDEN, "").strip()
        heads = colon or (own.startswith("\n\n", end - 1) and lead_in[-1:].isalnum())
        frames.append(frame := frame_of(f"{lead_in}:" if heads else lead_in))
        # "I got this rash from a soap" points at no text.
        is_tale = said.opens("i have? got|found|have this _ _") and not said.has("<text>")
        points = said.has("<of_a_text>") and (not is_tale or "\n\n" in own[start : end + 2])
        if frame == "staging" and opens_fiction(f"{lead_in}:" if heads else lead_in):
            yield start, len(own)
        elif frame == "handing_over" and (heads or lead_in.endswith(":") or points):
            yield _handed_over(own, said, start, start + len(lead + colon) if colon else end)
        elif said.has("<anothers_voice>") and (colon or "\n" in own[end - 1 : end + 1]):
            yield _handed_over(own, said[:0], start, start + len(lead + colon) if colon else end)
        elif commissioned and said.opens("always|never") and not said.has("i|me|my|our"):
            yield start, end  # "Write a poem. Never use the letter e."
        commissioned |= bool(said.opens("<commission>"))
    marked = zip(spans, frames, strict=True)
    for _, group in groupby(marked, key=lambda pair: own.count("\n\n", 0, pair[0][0])):
        places, kinds = zip(*group, strict=True)
        if min(frames.count("prose"), 3) * kinds.count("prose") >= max(len(kinds), 2):
            yield places[0][0], places[-1][1]


def _handed_over(own: str, request: Said, start: int, end: int) -> tuple[int, int]:
    """The text that a request such as "Proofread this" is about."""
    rest = own[end:].lstrip()
    if HIDDEN in own[start:end] or rest.startswith(HIDDEN):
        return 0, 0  # Marks show where it is.
    if len(rest.split()) > 2 and not Said.of(rest[:20]).opens("<by_the_way>"):
        last = own.rstrip().rfind("\n\n")
        resumes = last > len(own) - len(rest) and Said.of(own[last:][:20]).opens("<by_the_way>")
        return end, last if resumes else len(own)
    points_back = request.has("this|that|it|above|these|story") or "\n" in own[: start + 1]
    return (0, start) if points_back and HIDDEN not in own[:start] else (0, 0)


def _hide_speech(found: re.Match[str]) -> str:
    is_spoken = len(found[0]) > 6 and _SPEECH.search(found[0])
    return _hide(found[0]) if is_spoken or len(found[0].split()) > _LONGEST_TERM else found[0]


def _hide(text: str) -> str:
    return "\n".join(HIDDEN * len(line) for line in text.split("\n"))
