"""Join a short answer to the question that it answers: "Which town do you live in?" "Ghent"."""

from memories.text.sentences import sentences

from .commands.grammar import Said
from .second_person import to_second_person
from .sentences import trim

_YES = "yes|yeah|yep|yup|correct|sure|right|indeed, i do|am, that is right"
_NO = "no|nope|nah, not really"
_EVASIONS = """not|none|nothing|no|never|idk|dunno|why|what|how|whatever|either|both|any|maybe|skip,
    thanks|thank|ok|okay|lol|hmm|later|nevermind|you|just|please|sorry|does|can,
    i|we|he|she|they, the same"""
_ASKS = "what|which|who|where|when|how"
_ANY = "any, do you have any, are there any, have you got any"
_KINDS = "what|which kind|sort|type|make|breed of"
_LINKS = {"where": "in", "when": "", "what time": "at", "what day": "on", "which day": "on"}
_LONGEST_ANSWER = 7  # In words.


def last_question(reply: str) -> str:
    """The question that a reply ends with, unless it asks two."""
    asked = [reply[start:end].strip() for start, end in sentences(reply)][-2:]
    questions = [sentence for sentence in asked if sentence.endswith("?")]
    return questions[0] if len(questions) == 1 else ""


def statement_from(question: str, answer: str) -> str:
    """What the answer states, in the person's voice, or "" if it is no short answer."""
    asked = Said.of(trim(question.replace("*", "")).rstrip("?"))
    for left, _, right in asked.cuts("~|:"):  # "To narrow it down, where do you live?"
        if not left.opens(f"{_ASKS}|do|are|any|is") and right:
            asked = right
    asked = next((left for left, _, _ in asked.cuts("~, so i, i should")), asked)
    said = Said.of(answer).without(closing=".|!|~")
    value = said.without(f"{_YES}, ~|.|!, it is, its, just|only turned?")
    if said.equals(_NO) or (said.opens(_YES) and not value):
        if asked.opens("do|are you _") and not asked.has("or|any|want|like|need|mean|sure|ready"):
            verb = "am " if asked.opens("are") else "do " if said.equals(_NO) else ""
            return f"I {verb}{'not ' if said.equals(_NO) else ''}{_turned(asked[2:])}"
        return ""
    about = asked[asked.opens(_ANY) or len(asked) :].text
    rules_out = about and value.opens("no _") and not value.opens("no ~|.|!|i|not|thanks|idea")
    if not 0 < len(value) <= _LONGEST_ANSWER or (value.opens(_EVASIONS) and not rules_out):
        return ""
    if about == "allergies" and not rules_out:
        return f"I am allergic to {value.text}"
    if about:
        return f"My {about}: {value.text}"
    return _filled(asked, value) if asked.opens(_ASKS) else ""


def _filled(asked: Said, value: Said) -> str:
    for wanted, verb, rest in asked.cuts("do|does|is|are"):
        is_own = rest.opens("you")
        if not rest or rest.has("want|like|mean|think|need|see|trying|looking|going|error|or"):
            break
        if rest.equals("it|that") and (kind := wanted.opens(_KINDS)):
            return f"My {wanted[kind:].text} is {value.text}"  # "What kind of car is it?"
        link = _LINKS.get(" ".join(wanted.words), "")
        if value.opens("in|at|on|from|near|outside") or rest.closes("in|at|on|from|to|for|with"):
            link = ""
        ranked = value.words[0][0].isdigit() and wanted.equals("what|which grade|floor")
        if counted := wanted.opens(f"how many, {_KINDS}") or int(ranked):
            first, *more = value.text.split(",")
            value = Said.of(",".join([f"{first} {wanted[counted:].text}", *more]))
        told = f"{link} {value.text}".strip()
        if is_own:
            told = f"as {told}" if rest.opens("you do") else told
            doing = "work" if rest.opens("you do") else _turned(rest[1:])
            return " ".join(filter(None, ["I", "am" if verb.equals("are") else "", doing, told]))
        last = len(rest) - (verb.has("do|does") or bool(rest.closes("called|named|based|in|on")))
        action = rest[last:].text + "s" * verb.equals("does")
        parts = [_turned(rest[:last]), "" if verb.has("do|does") else verb.words[0], action, told]
        return " ".join(filter(None, parts))
    return ""


def _turned(said: Said) -> str:
    return to_second_person(said.text)
