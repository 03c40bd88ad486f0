"""Join a short answer to the question that it answers: "Which town do you live in?" "Ghent"."""

from memories.text.english import third_person

from .commands.grammar import Said
from .second_person import to_second_person
from .sentences import sentences, trim

_ASKS = "what|which|who|where|when|how"
_LINKS = {"where": "in", "when": "", "what time": "at", "what day": "on", "which day": "on"}
_LONGEST_ANSWER = 7  # In words.


def last_question(reply: str) -> str:
    """The question that a reply ends with, unless the answer could be to either of two."""
    asked = [reply[start:end].strip() for start, end in sentences(reply)][-2:]
    asked = [sentence for sentence in asked if sentence.endswith("?")]
    asked = [sentence for sentence in asked if Said.of(sentence).opens(_ASKS)] or asked
    return asked[0] if len(asked) == 1 else ""


def accepted_note(question: str, answer: str, told: str) -> str:
    """What a "yes please" agrees to have noted. "That" is what the person `told` just before."""
    if Said.of(answer).without("<affirming>, <go_ahead>"):
        return ""
    for _, _, rest in Said.of(question.rstrip("?")).cuts("<offer_to_note>"):
        note = rest.without("that|this|it|down", "<for_another_time>")
        if note.opens("you|your _ _") and not note.has("or"):
            return to_second_person(note.text)
        if not note and len(told) < 200 and "?" not in told and len(list(sentences(told))) == 1:
            return trim(told)
    return ""


def statement_from(question: str, answer: str, message: str) -> str:
    """What a message's first clause states, in the person's voice, or "" if it is no answer."""
    asked = Said.of(trim(question.replace("*", "")).rstrip("?"))
    for left, _, right in asked.cuts("~|:"):  # "To narrow it down, where do you live?"
        if not left.opens(f"{_ASKS}|do|are|any|is") and right:
            asked = right
    asked = next((left for left, _, _ in asked.cuts("~, so i, i should")), asked)
    said = Said.of(answer).without(closing=".|!|~")
    # "Thanks, Kim!" and "Good question!" only lead up to the answer.
    leads_up = Said.of(message[:20]).opens("<greeting>") or (answer[-1] == "!" and message[60:])
    if leads_up or answer[-1] == "?" or (len(said) > 2 and said[:4].has("<in_a_sentence>")):
        return ""
    value = said.without("<affirming>, ~|.|!, it is, its, just|only turned?")
    if said.equals("<denying>") or (said.opens("<affirming>") and not value):
        if asked.opens("do|are you _") and not asked.has("or|any|want|like|need|mean|sure|ready"):
            denies = said.equals("<denying>")
            verb = "am " if asked.opens("are") else "do " * denies
            return f"I {verb}{'not ' * denies}{to_second_person(asked[2:].text)}"
        return ""
    about = asked[asked.opens("<asks_for_any>") or len(asked) :].text
    rules_out = about and value.opens("no _") and not value.opens("no ~|.|!|i|not|thanks|idea")
    if not 0 < len(value) <= _LONGEST_ANSWER or (value.opens("<evasion>") and not rules_out):
        return ""
    if asked.opens("<asks_your_name>") and value.text.replace(" ", "").isalpha() and len(value) < 4:
        return f"My name is {value.text}"
    if about == "allergies" and not rules_out:
        return f"I am allergic to {value.text}"
    if about:
        return "" if asked[3:].has("<asks_for_views>|that|to") else f"My {about}: {value.text}"
    is_open = asked.has("<asks_for_views>") or asked.opens("how|why do|does|is|are")
    return _filled(asked, value) if asked.opens(_ASKS) and not is_open else ""


def _filled(asked: Said, value: Said) -> str:
    for wanted, verb, rest in asked.cuts("do|does|is|are"):
        is_own = rest.opens("you")
        if not rest or rest.has("want|like|mean|think|need|see|trying|looking|going|error|or"):
            break
        if rest.equals("it|that") and (kind := wanted.opens("<asks_what_kind>")):
            return f"My {wanted[kind:].text} is {value.text}"  # "What kind of car is it?"
        link = _LINKS.get(" ".join(wanted.words), "")
        if value.opens("in|at|on|from|near|outside") or rest.closes("in|at|on|from|to|for|with"):
            link = ""
        ranked = value.words[0][0].isdigit() and wanted.equals("what|which grade|floor")
        if counted := wanted.opens("how many, <asks_what_kind>") or int(ranked):
            first, *more = value.text.split(",")
            value = Said.of(",".join([f"{first} {wanted[counted:].text}", *more]))
        told = f"{link} {value.text}".strip()
        if is_own:
            told = f"as {told}" if rest.opens("you do") else told
            doing = "work" if rest.opens("you do") else to_second_person(rest[1:].text)
            return " ".join(filter(None, ["I", "am" if verb.equals("are") else "", doing, told]))
        copula = "" if verb.has("do|does") else verb.words[0]
        last = len(rest) - (not copula) - rest.closes("called|named|based|from|<preposition>")
        action = third_person(rest[last:].text) if verb.equals("does") else rest[last:].text
        parts = [to_second_person(rest[:last].text), copula, action, told]
        return " ".join(filter(None, parts))
    return ""
