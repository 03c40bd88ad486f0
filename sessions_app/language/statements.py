"""Lasting facts, preferences and orders in what a person says.

The whole message is read first, for the parts that are the person's own telling. Those are cut
into clauses, and each is completed from the conversation. The model then judges them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import islice

from memories.embedding.embedder import Embedder
from memories.text.credentials import MASK, find_credential, mask_credentials
from memories.text.sentences import HIDDEN, sentences

from .candidate import Candidate, Turn
from .classifier import Odds, frame_of, judge
from .clauses import Clause, cut
from .commands.answers import is_exercise
from .commands.facts import items, verb_at
from .commands.grammar import Said
from .dates import expiry, resolve_dates
from .gates import cannot_last, is_sarcastic, is_taken_back, opens_fiction
from .kinds import is_standing_order, kind_of
from .languages import foreign_kind, is_foreign
from .quoting import hide_borrowed, own_words
from .references import introductions, resolve
from .replies import accepted_note, last_question, statement_from
from .revisions import may_replace
from .sentences import trim
from .words import PREPOSITIONS

# Nobody types more than this about themselves: a longer message is mostly a pasted document.
_MOST_CHARACTERS = 20_000
_MOST_SENTENCES = 40
_LONGEST_SENTENCE = 600
MOST_CANDIDATES = 12
# Between the two, a memory waits for review.
_DOUBTFUL, _SURE = 0.47, 0.55
# Where nobody has said "I" or "my", a statement is more often about the world at large.
_DOUBTFUL_OF_NOBODY, _SURE_OF_NOBODY = 0.6, 0.64
AS_A_REPLY = "reply: "
_SPEAKER = "i|my|me|we|our|us"


def read_statements(
    text: str,
    *,
    said_at: datetime,
    before: Sequence[Turn] = (),
    embedder: Embedder | None = None,
) -> list[Candidate]:
    """One candidate for each thing that the person states. `before` is oldest first.

    What does not last by itself comes back as `only_revises`: it may still change a known fact.
    """
    if _is_awaited_text(before):
        return []
    own = hide_borrowed(text[:_MOST_CHARACTERS])
    said = list({found.text: found for found in stated(own, before)}.values())
    # In a long text that hardly speaks of its writer, a fact about anything else is its topic.
    personal = [found for found in said if Said.of(found.text).has(_SPEAKER)]
    is_document = len(text) > 250 and len(personal) <= (len(said) / 5 if len(text) > 600 else 0)
    in_play = _is_playing([*before, Turn("user", text[:300])])
    is_own_world = Said.of(own[:600]).has(_SPEAKER)
    kept, others = [], []
    for found, odds in zip(said, judge([c.text for c in said], embedder), strict=True):
        if is_document and found not in personal:
            continue
        if found.is_answer and judge([AS_A_REPLY + found.evidence], embedder)[0]["passing"] > 0.6:
            continue  # "Good question" fills a question's gap as well as "Ghent" does.
        lasts, ends = _lasts(found.text, odds, said_at), odds["ended"] > max(odds["lasting"], 0.3)
        found = replace(found, ends=ends, doubt="doubtful" if in_play else found.doubt)
        is_near = is_own_world or found.cites
        doubtful, sure = (_DOUBTFUL, _SURE) if is_near else (_DOUBTFUL_OF_NOBODY, _SURE_OF_NOBODY)
        if lasts >= doubtful:
            faint = lasts < sure and not found.doubt
            kept.append(replace(found, doubt="doubtful", faint=True) if faint else found)
        elif not in_play and (ends or may_replace(found.text)):
            others.append(replace(found, only_revises=True))
    if not (in_play or is_document):
        kept += _accepted(own, before) + _introduced(own)
    return [_dated(found, said_at) for found in kept[:MOST_CANDIDATES] + others[:MOST_CANDIDATES]]


def stated(own: str, before: Sequence[Turn]) -> Iterator[Candidate]:
    """Each clause that asserts something, made to stand alone."""
    asked = before[-1] if before and before[-1].role == "assistant" else None
    question = last_question(asked.text) if asked else ""
    # Of the assistant's words, only a question can say who "she" is.
    readers = {"user": own_words, "assistant": last_question}
    told = [replace(t, text=readers[t.role](t.text[-600:])) for t in before if t.role in readers]
    for start, sentence in _sentences(own):
        bare = sentence.strip()  # "Yes" is trimmed to nothing, and may still answer.
        for index, clause in enumerate(cut(trim(sentence)) or [Clause(bare, bare)]):
            found, is_first = Candidate(clause.text, "", clause.said), not (start or index)
            if asked and is_first and (text := statement_from(question, found.text, own)):
                cites = (replace(asked, text=question),)
                found = replace(found, text=text, cites=cites, is_answer=True)
            if HIDDEN in found.text or cannot_last(found.text) or _is_scrap(found.text):
                continue
            earlier = own[: start + max(sentence.find(clause.said), 0)]
            if whole := resolve(found, earlier, told):
                yield from _each(whole)


def _is_scrap(text: str) -> bool:
    """ "Especially in winter" makes no sense without what it was cut from."""
    if len(text) < 4:
        return True
    if not (said := Said.of(text)).opens("<trailing>"):
        return False
    return not (said.has("<in_a_whole_clause>") or verb_at(said) > 1 or kind_of(text) != "fact")


def _each(found: Candidate) -> list[Candidate]:
    """Tools are given up one at a time, so "We use Jira and Slack" is two memories."""
    said = Said.of(found.text)
    is_list = said.opens("i|we use") and PREPOSITIONS.isdisjoint(said.words) and len(said) < 12
    facts = items(found.text) if is_list and not said.has("not|but") else [found.text]
    is_placed = said.opens("<of_this_project>") or said.closes("<of_this_project> .|!?")
    is_local = bool(is_placed) and not said.has("i|my|live, is|are here")
    return [replace(found, text=fact, kind=kind_of(fact), channel_only=is_local) for fact in facts]


def _accepted(own: str, before: Sequence[Turn]) -> list[Candidate]:
    """What the assistant offered to note, if this message says yes."""
    if not before or before[-1].role != "assistant" or not 0 < len(own.strip()) < 60:
        return []
    asked = replace(before[-1], text=last_question(before[-1].text))
    told = [replace(t, text=own_words(t.text[:300])) for t in before[-2:-1] if t.role == "user"]
    note = accepted_note(asked.text, own, told[0].text if told else "")
    if not note or MASK in note or cannot_last(note):
        return []
    cites = (asked, *(replace(turn, text=note) for turn in told if note in turn.text))
    return [Candidate(note, kind_of(note), own.strip(), cites=cites)]


def _sentences(own: str) -> Iterator[tuple[int, str]]:
    """Those that are meant, and hold no part of a credential, whose label may be a line above."""
    visible = ((a, b) for a, b in sentences(own) if own[a:b].strip(f"{HIDDEN} \n"))
    spans = list(islice(visible, _MOST_SENTENCES))
    read = own[: spans[-1][1] + 200].replace(HIDDEN, "") if spans else ""
    safe = mask_credentials(read) if find_credential(read) else None
    for start, end in spans:
        sentence = own[start:end]
        is_usable = end < _MOST_CHARACTERS and len(sentence) <= _LONGEST_SENTENCE
        is_safe = safe is None or sentence.strip() in safe
        if is_usable and is_safe and not is_sarcastic(sentence) and not is_taken_back(own[end:]):
            yield start, sentence


def _introduced(own: str) -> list[Candidate]:
    """ "Ana is my wife" must outlive "My wife Ana works at Initech", so it is kept apart."""
    real = [s for _, s in _sentences(own) if not Said.of(trim(s)).has("if|suppose|imagine")]
    found = {text: said for sentence in real for text, said in introductions(sentence)}
    return [Candidate(text, "fact", said) for text, said in found.items()]


def _lasts(text: str, odds: Odds, said_at: datetime) -> float:
    """The model reads English only."""
    said, is_order = Said.of(text), kind_of(text) == "instruction"
    if is_order and expiry(text, said_at):
        return 0 if said.opens("<done_at_once>") else 1
    if foreign_kind(text) or is_standing_order(text):
        return 1
    is_fleeting = (is_order and not said.has("<standing>")) or said.equals("<bare_news>")
    return 0 if is_foreign(text) or is_fleeting else 1 - odds["passing"]


def _is_awaited_text(before: Sequence[Turn]) -> bool:
    """Whether this message is an exercise's answer, or the text that was just announced."""
    if before and before[-1].role == "assistant" and is_exercise(before[-1].text):
        return True
    last = next((turn.text.strip() for turn in reversed(before) if turn.role == "user"), "")
    return last.endswith(":") and len(last) < 200 and frame_of(last) == "handing_over"


def _is_playing(turns: Sequence[Turn]) -> bool:
    for turn in reversed(turns):
        opening = turn.text[:200] if turn.role == "user" else ""
        if (said := Said.of(opening)).has("<stops_playing>"):
            return False
        stages = (opens_fiction(opening[a:b].strip()) for a, b in sentences(opening))
        casts = any(not left.closes("can|could|would|will") for left, *_ in said.cuts("<casting>"))
        if casts or (turn is not turns[-1] and said.has("<playing>") and any(stages)):
            return True
    return False


def _dated(found: Candidate, said_at: datetime) -> Candidate:
    # In "Always tell me what is due tomorrow" the word means no one day.
    text = found.text if found.kind == "instruction" else resolve_dates(found.text, said_at)
    return replace(found, text=text, expires_at=expiry(found.text, said_at))
