"""Lasting facts, preferences and orders in what a person says.

The whole message is read first, for the parts that are the person's own telling. Those are cut
into clauses, and each is completed from the conversation. The model then judges them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import islice
from typing import TYPE_CHECKING

from memories.text.credentials import find_credential, mask_credentials
from memories.text.sentences import HIDDEN, sentences

from .candidate import Candidate, Turn
from .classifier import Odds, frame_of, judge
from .clauses import Clause, cut
from .commands.answers import is_exercise
from .commands.grammar import Said
from .dates import expiry, resolve_dates
from .gates import cannot_last, is_one_off, is_sarcastic, is_taken_back, opens_fiction
from .kinds import is_for_one_task, is_standing_order, kind_of
from .languages import foreign_kind, is_foreign
from .quoting import hide_borrowed, own_words
from .references import belongings, introductions, resolve
from .replies import last_question, statement_from
from .sentences import trim

if TYPE_CHECKING:
    from memories.embedding.embedder import Embedder

# Nobody types more than this about themselves: a longer message is mostly a pasted document.
_MOST_CHARACTERS = 20_000
_MOST_SENTENCES = 40
_LONGEST_SENTENCE = 600
MOST_CANDIDATES = 12
# Between the two, a memory waits for review.
_DOUBTFUL, _SURE = 0.4, 0.55
# Where nobody has said "I" or "my", a statement is more often about the world at large.
_DOUBTFUL_OF_NOBODY, _SURE_OF_NOBODY = 0.55, 0.72
_SPEAKER = "i|my|me|we|our|us"
_PLAYS = "roleplay|role-play|game|character|scene|adventure|improv|pretend|act, role play"
_STOPS_PLAYING = "enough|stop|done|ooc|seriously|anyway, out of character, real life|question"


def read_statements(
    text: str,
    *,
    said_at: datetime,
    before: Sequence[Turn] = (),
    embedder: "Embedder | None" = None,
) -> list[Candidate]:
    """One candidate for each thing that the person states. `before` is oldest first.

    What does not last by itself comes back as `only_revises`: it may still change a known fact.
    """
    if _is_awaited_text(before):
        return []
    own = hide_borrowed(text[:_MOST_CHARACTERS])
    said = list({found.text: found for found in _stated(own, before)}.values())
    # In a long text that hardly speaks of its writer, a fact about anything else is its topic.
    personal = sum(_is_personal(found.text) for found in said)
    is_document = 5 * personal <= len(said) if len(text) > 600 else len(text) > 250 and not personal
    in_play = _is_playing([*before, Turn("user", text[:300])])
    is_own_world = _is_personal(own[:600])
    kept, others = [], []
    for found, odds in zip(said, judge([c.text for c in said], embedder), strict=True):
        if is_document and not _is_personal(found.text):
            continue
        lasts, ends = _lasts(found.text, odds, said_at), odds["ended"] > max(odds["lasting"], 0.3)
        found = replace(found, ends=ends, doubt="doubtful" if in_play else found.doubt)
        is_near = is_own_world or found.cites
        doubtful, sure = (_DOUBTFUL, _SURE) if is_near else (_DOUBTFUL_OF_NOBODY, _SURE_OF_NOBODY)
        if lasts >= doubtful:
            kept.append(found if lasts >= sure else replace(found, doubt="doubtful"))
        elif not in_play and " " in trim(found.text) and not is_one_off(found.text):
            others.append(replace(found, only_revises=True))
    kept += [] if in_play or is_document else _mentioned(own, kept, embedder)
    return [_dated(found, said_at) for found in kept[:MOST_CANDIDATES] + others[:MOST_CANDIDATES]]


def _stated(own: str, before: Sequence[Turn]) -> Iterator[Candidate]:
    """Each clause that asserts something, made to stand alone."""
    asked = before[-1] if before and before[-1].role == "assistant" else None
    question = last_question(asked.text) if asked else ""
    # Of the assistant's words, only a question can say who "she" is.
    readers = {"user": own_words, "assistant": last_question}
    told = [replace(t, text=readers[t.role](t.text[-600:])) for t in before if t.role in readers]
    for start, sentence in _sentences(own):
        for index, clause in enumerate(cut(trim(sentence)) or [Clause(sentence.strip())]):
            text = clause.text
            cites: tuple[Turn, ...] = ()
            is_whole = len(Said.of(text)) > 2 and Said.of(text)[:3].has("i|we|is|are|he|she")
            may_answer = question and not (start or index or is_whole or text.endswith("?"))
            if asked and may_answer and (answer := statement_from(question, text)):
                text, cites = answer, (replace(asked, text=question),)
            if HIDDEN in text or len(text) < 4 or cannot_last(text):
                continue
            earlier = own[: start + max(sentence.find(clause.said), 0)]
            if whole := resolve(text, earlier, told):
                doubt = "doubtful" if whole.guessed else ""
                kind = kind_of(whole.text)
                yield Candidate(
                    whole.text,
                    kind,
                    clause.said,
                    doubt=doubt,
                    cites=tuple(dict.fromkeys(cites + whole.cites)),
                )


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


def _mentioned(own: str, kept: Sequence[Candidate], embedder: "Embedder | None") -> list[Candidate]:
    """The people and things that are named in passing, unless a memory already names them."""
    real = [s for _, s in _sentences(own) if not Said.of(trim(s)).has("if|suppose|imagine")]
    found = {text: said for sentence in real for text, said in introductions(sentence)}
    things = [thing for sentence in real for thing in belongings(sentence)][:2]
    verdicts = zip(things, judge([text for text, _ in things], embedder), strict=True)
    found |= dict(thing for thing, odds in verdicts if odds["lasting"] > 0.9)
    return [
        Candidate(text, "fact", said)
        for text, said in found.items()
        if not any(said in candidate.evidence for candidate in kept)
    ]


def _lasts(text: str, odds: Odds, said_at: datetime) -> float:
    """The model reads English only."""
    is_ban = Said.of(text).opens("please? do not, please? avoid") and expiry(text, said_at)
    if foreign_kind(text) or is_standing_order(text) or is_ban:
        return 1
    return 0 if is_foreign(text) or is_for_one_task(text) else 1 - odds["passing"]


def _is_personal(text: str) -> bool:
    return Said.of(text).has(_SPEAKER)


def _is_awaited_text(before: Sequence[Turn]) -> bool:
    """Whether this message is an exercise's answer, or the text that was just announced."""
    if before and before[-1].role == "assistant" and is_exercise(before[-1].text):
        return True
    last = next((turn.text.strip() for turn in reversed(before) if turn.role == "user"), "")
    return last.endswith(":") and len(last) < 200 and frame_of(last) == "handing_over"


def _is_playing(turns: Sequence[Turn]) -> bool:
    for turn in reversed(turns):
        opening = turn.text[:200] if turn.role == "user" else ""
        if Said.of(opening).has(_STOPS_PLAYING):
            return False
        stages = (opens_fiction(opening[a:b].strip()) for a, b in sentences(opening))
        if turn is not turns[-1] and Said.of(opening).has(_PLAYS) and any(stages):
            return True
    return False


def _dated(found: Candidate, said_at: datetime) -> Candidate:
    # In "Always tell me what is due tomorrow" the word means no one day.
    text = found.text if found.kind == "instruction" else resolve_dates(found.text, said_at)
    return replace(found, text=text, expires_at=expiry(found.text, said_at))
