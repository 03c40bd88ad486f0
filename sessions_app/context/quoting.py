"""The parts of a prompt that quote the conversation, without what the rest of it says already."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby, pairwise
from typing import NamedTuple

from django.utils import timezone

from memories.models.memory import folded
from sessions_app.context.prompt_parts import Fitted, Text, defuse, tagged
from sessions_app.llm.tokens import BYTES_PER_TOKEN, count_tokens
from sessions_app.recall.cut_passages import sentences
from sessions_app.recall.passages import Passage

GAP = " … "
CORRECTED, GUESSED = "Since corrected. Now", "Probably outdated. Later"
# A shorter sentence, such as "Yes.", is no repeat for having been said before.
TELLING = 16
# A memory repeats a sentence if it is at least this much of it.
MOST_OF_IT = 0.75


class Sentence(NamedTuple):
    text: str  # With the space after it.
    bare: str  # As it is compared.


class Quoted(NamedTuple):
    passage: Passage
    heading: str
    row: str


class Held:
    """What a prompt holds so far."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = sorted(filter(None, map(_bare, texts)), key=len)
        self._lengths = list(map(len, self._texts))
        self._all = "\n".join(self._texts)

    def says(self, bare: str) -> bool:
        if len(bare) < TELLING:
            return bare in self._texts
        if bare in self._all:
            return True
        first = bisect_left(self._lengths, len(bare) * MOST_OF_IT)
        last = bisect_left(self._lengths, len(bare))
        return first < last and any(text in bare for text in self._texts[first:last])

    def add(self, bare: str) -> None:
        self._all += f"\n{bare}"


class Passages:
    """Chosen best first, and shown in the order said, under their dates."""

    def __init__(self, passages: Sequence[Passage], person: str = "") -> None:
        """`person` is the speaker who is shown as "user", since an id means nothing to a model."""
        self._passages, self._person = passages, person
        self._zone = timezone.get_current_timezone()
        # They are fitted again each time that other parts leave room.
        self._sentences = cache(_sentences)
        self._last: tuple[object, int, Fitted] | None = None

    def fit(self, tokens: int, beside: Sequence[str] = (), memories: Sequence[str] = ()) -> Fitted:
        """One of the `memories` stays in a passage that has its very words and goes on from them.

        Cutting it out would leave the rest making no sense, so the caller drops its own line.
        """
        if self._last:
            around, offered, fitted = self._last
            has_all_it_can = fitted.tokens <= tokens and (fitted.whole or tokens == offered)
            if has_all_it_can and around == (beside, memories):
                return fitted
        fitted = self._fit(tokens, Held(beside), memories)
        self._last = (beside, memories), tokens, fitted
        return fitted

    def _fit(self, tokens: int, held: Held, memories: Sequence[str]) -> Fitted:
        room = int((tokens - count_tokens(tagged("passages", ""))) * BYTES_PER_TOKEN)
        remembered, headings = Held(memories), set()
        kept: list[Quoted] = []
        whole = True
        for passage in self._passages:
            if len(passage.text) > room:
                whole = False
                continue
            said = self._sentences(passage.text)
            new = [s for s in said if not held.says(s.bare)]
            unknown = [s for s in new if not remembered.says(s.bare)] if memories else new
            if len(unknown) < len(said):
                if all(len(s.bare) < TELLING for s in unknown):
                    continue
                new = [s for s in new if s in unknown or any(text in s.text for text in memories)]
            if len(new) < len(said):
                passage = passage._replace(text=_without_repeats(said, new))
            heading, row = self._heading(passage), self._row(passage)
            cost = _size(row) + (0 if heading in headings else _size(heading))
            if cost > room:
                whole = False
                continue
            room -= cost
            headings.add(heading)
            kept.append(Quoted(passage, heading, row))
            for sentence in new:
                held.add(sentence.bare)
        if not kept:
            return Fitted(whole=whole)
        kept.sort(key=_order_said)
        text = tagged("passages", "\n".join(self._lines(kept)))
        return Fitted(text, count_tokens(text), whole, [each.passage for each in kept])

    def _lines(self, kept: list[Quoted]) -> Iterable[str]:
        for heading, of_a_day in groupby(kept, key=lambda each: each.heading):
            yield heading
            for _, (first, *more) in groupby(of_a_day, key=lambda each: each.passage.message):
                yield self._row(_joined([first, *more])) if more else first.row

    def _heading(self, passage: Passage) -> str:
        where = f", in {' '.join(defuse(passage.elsewhere).split())}" if passage.elsewhere else ""
        return f"[{passage.said_at.astimezone(self._zone).date()}{where}]"

    def _row(self, passage: Passage) -> str:
        named = passage.speaker and passage.speaker != self._person
        notes = "".join(
            f"\n[{GUESSED if text in passage.guesses else CORRECTED}: {text}]"
            for text in passage.corrections
        )
        row = f"{passage.speaker if named else passage.role}: {passage.text}{notes}"
        # Indented, so that a line break in one cannot start what looks like another.
        return "\n ".join(line.rstrip() for line in defuse(row).splitlines() if line.strip())


def summary_beside(summary: str, beside: Iterable[str]) -> Text:
    """A summary made without a model is lines of "author: sentence", which may be quoted too."""
    held = Held(beside)
    lines = [line for line in summary.split("\n") if not held.says(_bare(line.split(": ", 1)[-1]))]
    return Text("summary", "\n".join(lines))


def _sentences(text: str) -> list[Sentence]:
    starts = [span.start for span in sentences(text)]
    return [Sentence(text[a:b], _bare(text[a:b])) for a, b in pairwise([*starts, len(text)])]


def _size(line: str) -> int:
    return len(line.encode()) + 1


def _bare(text: str) -> str:
    return folded(text).strip(" .!")


def _without_repeats(said: list[Sentence], new: list[Sentence]) -> str:
    stretches = groupby(said, key=new.__contains__)
    return GAP.join("".join(t for t, _ in part).strip() for is_new, part in stretches if is_new)


def _joined(quoted: list[Quoted]) -> Passage:
    """Several passages of one message, as one."""
    passages = [each.passage for each in quoted]
    text = passages[0].text
    for before, passage in pairwise(passages):
        gap = passage.span.start - before.span.end
        text += (" " if gap <= 1 else "\n" if gap == 2 else GAP) + passage.text
    corrections = dict.fromkeys(text for passage in passages for text in passage.corrections)
    guesses = frozenset(text for passage in passages for text in passage.guesses)
    return passages[0]._replace(text=text, corrections=tuple(corrections), guesses=guesses)


def _order_said(quoted: Quoted) -> tuple[object, ...]:
    passage = quoted.passage
    return passage.said_at, passage.channel, passage.position, passage.span
