"""The parts of a prompt that quote the conversation, without what the rest of it says already."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from memories.models.memory import folded
from sessions_app.context.parts import Fitted, Text, defuse, tagged
from sessions_app.llm.tokens import BYTES_PER_TOKEN, count_tokens
from sessions_app.recall.cutting import sentences
from sessions_app.recall.passages import Passage

GAP = " … "
# A shorter sentence, such as "Yes.", is no repeat for having been said before.
TELLING = 16
# A memory repeats a sentence if it is at least this much of it.
MOST_OF_IT = 0.75


class Held:
    """What a prompt holds so far."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = sorted(filter(None, map(_bare, texts)), key=len)
        self._lengths = list(map(len, self._texts))
        self._all = "\n".join(self._texts)

    def says(self, bare: str) -> bool:
        if len(bare) < TELLING:
            return bare in self._texts
        first, last = (bisect_left(self._lengths, len(bare) * part) for part in (MOST_OF_IT, 1))
        return bare in self._all or any(map(bare.__contains__, self._texts[first:last]))

    def add(self, bare: str) -> None:
        self._all += f"\n{bare}"


@dataclass(frozen=True)
class Passages:
    """Chosen best first, and shown in the order said, under their dates."""

    passages: Sequence[Passage]
    # The speaker who is shown as "user", since an id means nothing to a model.
    person: str = ""

    def fit(self, tokens: int, beside: Iterable[str] = (), memories: Sequence[str] = ()) -> Fitted:
        """One of the `memories` stays in a passage that has its very words and goes on from them.

        Cutting it out would leave the rest making no sense, so the caller drops its own line.
        """
        room = int((tokens - count_tokens(tagged("passages", ""))) * BYTES_PER_TOKEN)
        held, remembered, headings = Held(beside), Held(memories), set()
        kept: list[Passage] = []
        whole = True
        for passage in self.passages:
            if len(passage.text) > room:
                whole = False
                continue
            said = _sentences(passage.text)
            new = [(text, bare) for text, bare in said if not held.says(bare)]
            unknown = [(text, bare) for text, bare in new if not remembered.says(bare)]
            if len(unknown) < len(said) and all(len(bare) < TELLING for _, bare in unknown):
                continue
            new = [s for s in new if s in unknown or any(text in s[0] for text in memories)]
            if len(new) < len(said):
                passage = replace(passage, text=_without_repeats(said, new))
            heading = _heading(passage)
            lines = [self._row(passage), *([] if heading in headings else [heading])]
            if (cost := sum(len(line.encode()) + 1 for line in lines)) > room:
                whole = False
                continue
            room -= cost
            headings.add(heading)
            kept.append(passage)
            for _, bare in new:
                held.add(bare)
        if not kept:
            return Fitted(whole=whole)
        kept.sort(key=_order_said)
        text = tagged("passages", "\n".join(self._lines(kept)))
        return Fitted(text, count_tokens(text), whole, kept)

    def _lines(self, passages: list[Passage]) -> Iterable[str]:
        for heading, of_a_day in groupby(passages, key=_heading):
            yield heading
            for _, group in groupby(of_a_day, key=lambda passage: passage.message):
                yield self._row(_joined(list(group)))

    def _row(self, passage: Passage) -> str:
        named = passage.speaker and passage.speaker != self.person
        notes = "".join(f"\n[Since corrected. Now: {text}]" for text in passage.corrections)
        row = f"{passage.speaker if named else passage.role}: {passage.text}{notes}"
        # Indented, so that a line break in one cannot start what looks like another.
        return "\n ".join(line.rstrip() for line in defuse(row).splitlines() if line.strip())


def summary_beside(summary: str, beside: Iterable[str]) -> Text:
    """A summary made without a model is lines of "author: sentence", which may be quoted too."""
    held = Held(beside)
    lines = [line for line in summary.split("\n") if not held.says(_bare(line.split(": ", 1)[-1]))]
    return Text("summary", "\n".join(lines))


def _sentences(text: str) -> list[tuple[str, str]]:
    """Each with the space after it, and as it is compared."""
    starts = [span.start for span in sentences(text)]
    return [(text[a:b], _bare(text[a:b])) for a, b in pairwise([*starts, len(text)])]


def _bare(text: str) -> str:
    return folded(text).strip(" .!")


def _without_repeats(said: list[tuple[str, str]], new: list[tuple[str, str]]) -> str:
    stretches = groupby(said, key=new.__contains__)
    return GAP.join("".join(t for t, _ in part).strip() for is_new, part in stretches if is_new)


def _joined(passages: list[Passage]) -> Passage:
    """Several passages of one message, as one."""
    text = passages[0].text
    for before, passage in pairwise(passages):
        gap = passage.span.start - before.span.end
        text += (" " if gap <= 1 else "\n" if gap == 2 else GAP) + passage.text
    corrections = dict.fromkeys(text for passage in passages for text in passage.corrections)
    return replace(passages[0], text=text, corrections=tuple(corrections))


def _heading(passage: Passage) -> str:
    where = f", in {' '.join(defuse(passage.elsewhere).split())}" if passage.elsewhere else ""
    return f"[{passage.day}{where}]"


def _order_said(passage: Passage) -> tuple[object, ...]:
    return passage.said_at, passage.channel, passage.position, passage.span
