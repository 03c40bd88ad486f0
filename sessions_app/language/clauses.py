"""Cut a sentence, however it runs on, into clauses that each say one thing."""

from typing import NamedTuple

from .commands.grammar import Said
from .lexicon import ORDERS, VERBS
from .sentences import trim

_REASONS = "because|bc|cos|cause|coz|since|as|given|being that?"
_ASKS = """can|could|would|will|do|should|shall|did|is|are you|i|we|there|it|that, please|pls,
    any ideas|idea|tips|suggestions|recommendations, give|find|help|tell|show me,
    suggest|recommend"""
_WONDERS = "what|which|how|where|why|who|when _? _? do|does|can|should|would|is|are|to"
# Dictated and hasty text runs on into these with no mark at all.
_RUNS_INTO_REQUEST = """what|how|which|where _? _? can|do|does|should|would i|we|it|you,
    what|where is, what _ are, can|could|should you|i, is|does|will it|that|there,
    any tips|ideas|advice, write|draft|give|find|make|show|tell me, write|draft her|him|them? a|an,
    explain|suggest"""
_UNMARKED = f"""{_RUNS_INTO_REQUEST}, he|she is|has|lives|works, i am|need, we are,
    i|we have got|moved|started|changed|switched|stopped|just, i|we live|work in|at|as, sorry"""
_JOINTS = f"""~|btw|fyi and|but|so|plus|also? also|then?, ~? and|but|so|plus|et|und|en also|then?,
    ~? {_REASONS}, :, ~? who, {_UNMARKED}"""
_SUBJECTS = "i|we|he|she|they|it|its|je|ich|ik _, that|this|there is"
# These wait for their main clause: "For long trips, I take the train".
_FRONTED = """if|when|whenever|unless|although|though|while|once|after|before|until|till|for|in|on,
    at|during|with|from|every|each|any|last|next|these|apart|except|between|suppose|say,
    pretend|imagine|due"""
_REPORTS = "said|says|wrote|thinks|asked|that|know|think|between|whether|if"
_GOES_ON = f"""{_REPORTS}|is|am|are|not|when|while|where|what|how|why|like|unless|until,
    though|time, looks|feels|sounds|seems|tastes, tell|told _, to|you|and|or|of|about|i|we|so,
    say|guess|hope|sure|feel|mean|which|now|before|after|once,
    always|never|please|do|can|could|would|should|will|must"""
_LEANS = "it|them|they|one|ones|both|too|either|its|their"
_LONGEST = 120  # In words.


class Clause(NamedTuple):
    said: str  # An exact substring of the sentence.
    subject: str = ""  # What it shares with the clause before: "I" for "and drive a Skoda".
    reworded: str = ""

    @property
    def text(self) -> str:
        said = self.said.replace("who's ", "is ", 1) if self.subject else self.said
        return self.reworded or f"{self.subject} {said}".lstrip()


def cut(sentence: str) -> list[Clause]:
    said = Said.of(sentence)[:_LONGEST]
    if reworded := _corrected(said.without(closing=".|!")):
        return [Clause(said.text, reworded=reworded)]
    found, start, subject = [], 0, ""
    for before, joint, right in said.cuts(_JOINTS):
        left = before[start:]
        if len(before) < start or _is_enclosed(said[: len(before) + 1], right):
            continue
        if joint.equals(_UNMARKED):
            if before.closes("~"):
                continue
            joint, right = joint[:0], said[len(before) :]
        shared = _shared_subject(left, joint, right, subject)
        if left and right and (shared or _parts(left, joint, right)):
            found.append(_clause(left, subject))
            start, subject = len(said) - len(right), shared
            start -= bool(joint.closes("as|being") and right.opens("a|an"))
    return [clause for clause in [*found, _clause(said[start:], subject)] if clause.said]


def is_request(said: Said) -> bool:
    opens_order = said.words[:1] and said.words[0] in ORDERS and not _has_verb(said[1:3], at=0)
    return bool(said.opens(f"{_ASKS}, {_WONDERS}, need a|an|some|to") or opens_order)


def _corrected(said: Said) -> str:
    """ "I'm allergic to eggs, not nuts", of "It's not nuts I'm allergic to, it's eggs"."""
    rest = said[said.opens("it is not, its not") or len(said) :]
    for denied, _, right in rest.cuts("~? it is, ~? its|but"):
        for wrong, _, _ in denied.cuts("that? i|we|my|our"):
            is_named = wrong and not wrong.opens("something|anything|what|like|because|that|often")
            if is_named and len(wrong) < 3 and 0 < len(right) < 4 and not right.has("i|we|is|?"):
                return f"{denied[len(wrong) :].without('that').text} {right.text}, not {wrong.text}"
    return ""


def _is_enclosed(before: Said, after: Said) -> bool:
    """In quotation marks, or in brackets that stand between a subject and its verb."""
    is_open = before.text.count("(") > before.text.count(")")
    resumes = is_open and _has_verb(Said.of(after.text.partition(")")[2])[:1], at=0)
    return bool(resumes or before.words.count('"') % 2)


def _clause(said: Said, subject: str) -> Clause:
    said = Said.of(trim(said.without("~", "~|:").text))
    is_described = said.opens("as|being a|an _") and not _has_verb(said[2:])
    if is_described or said.opens("as someone|somebody who|with"):  # "As a diabetic, what can I…"
        return Clause(said[1:].text, "I am")
    opening = said.opens(_REASONS)
    return Clause((said[opening:] if said[opening:].opens("i|my|we|our") else said).text, subject)


def _shared_subject(left: Said, joint: Said, right: Said, subject: str) -> str:
    """ "I" for the second half of "I live in Ghent and drive a Skoda"."""
    if joint.closes("who") and _has_verb(right[:2], at=0):
        owned = [left[len(before) :] for before, _, _ in left.cuts("my|our")]
        return owned[-1].text if owned and len(owned[-1]) < 5 else ""
    verb = right.without("strongly|really|only|always|never|usually|also|still").words[:1]
    if not (joint.has("and") and verb and verb[0] in VERBS and len(right) > 1):
        return ""
    subject = subject or ("I" if left.opens("i _ _") else "We" if left.opens("we _ _") else "")
    head = next((part for part, _, _ in right.cuts("~ and|but|so")), right)
    runs_on = left.has(f"not|never|to|who|which|{_REPORTS}") or head.has(f"{_LEANS}, is|are")
    runs_on |= bool(right.opens("sold|got|had|went|took|made"))  # A tale goes on.
    return "" if runs_on or verb[0].endswith("s") else subject


def _parts(left: Said, joint: Said, right: Said) -> bool:
    """Whether two things are said, one on each side of the joint."""
    left = Said.of(trim(left.text))
    is_marked = joint.has("~|:|btw|fyi")
    if not left or joint.closes("who") or left.closes(_REPORTS if is_marked else _GOES_ON):
        return False
    head = next((part for part, _, _ in right.cuts(_JOINTS) if part), right)
    asks = bool(right.opens(f"{_ASKS}, {_WONDERS}, {_RUNS_INTO_REQUEST}"))
    asks |= is_marked and bool(right.opens("what|how|why|is|does|will, any _, quiz me"))
    if left.opens(_FRONTED) and not left.has("~"):
        is_aside = len(left) < 3 or left.opens("when|whenever|if")
        return not is_aside and (asks or bool(joint.has("so|but|because|btw")))
    if not joint and left.has("it is, its") and len(left) < 5:  # "It's pecans I'm allergic to"
        return False
    if joint.text == ")" and _has_verb(right[:1], at=0):  # "Her teacher (Ms Oh) wants a word"
        return False
    if not joint or asks or joint.has("btw|fyi") or joint.text == ")":
        return len(left) > 1 or (asks and bool(joint))
    if is_request(head):  # "Keep it short and use tables" is one order.
        return is_marked or joint.has("so")
    if joint.equals("and") and right.opens("i are|were|both"):  # "My wife and I are"
        return False
    is_clause = bool(head.opens(_SUBJECTS)) or (_has_verb(_main(head)[:6]) and joint.text != "(")
    if is_request(left) and not left.opens("always|never"):
        return is_clause or (is_marked and not right.opens("not") and len(left) > 3)
    if not is_marked or joint.has("so"):
        if left.opens("i|we") and head.has(_LEANS) and not joint.has("so"):
            return False
        sums_up = joint.closes("so") and not right.opens("much|many|that|far|long")
        is_own = head.opens("my|our|the|those|everyone") or (
            head[1:3].has("is|has|can|works|lives") and not left.has(_REPORTS)
        )
        opens_clause = is_clause and (is_own or joint.has("but"))
        return bool(head.opens(_SUBJECTS) and len(left) > 1) or (
            bool(sums_up or opens_clause) and (_has_verb(left) or is_marked)
        )
    if head.opens("not|which|where|that|like|especially|such|even|including|except|unless|if|when"):
        return bool(head.opens("that is"))
    # "…, cancelled the gym" opens with a verb, and "I avoid loud, crowded bars" does not.
    acts = _has_verb(head[:1], at=0) and head[1:].opens("a|an|the|my|our|to|it|in|at|on|everything")
    return bool(is_clause or acts) and not (joint.has(":") and len(left) < 3)


def _main(said: Said) -> Said:
    """Less the verbs that only describe a noun: "freshly baked bread", "soaps that are mild"."""
    if len(said) > 2 and said.words[0].endswith("ly") and said.words[1].endswith("ed"):
        return said[2:]
    return next((noun for noun, _, _ in said.cuts("that|which|who") if len(noun) > 1), said)


def _has_verb(said: Said, at: int = 1) -> bool:
    """A guess at whether it holds a finite verb, from its word `at` on."""
    return bool(said.opens(_SUBJECTS)) or any(
        (word in VERBS or (len(word) > 5 and word.endswith("ed")))
        and not said[:place].closes("my|our|the|a|an|to|of|for")
        for place, word in enumerate(said.words[at:], at)
    )
