"""Train the built-in reader's models, and write their weights.

    python -m benchmarks.train_reader PATH_TO_training_text.json.gz

The examples are those of data/reader/, and the public text that docs/learning-quality.md credits.
"""

import argparse
import gzip
import json
import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import changes, joints, lives
from benchmarks.labelled import MARK, default_embedder, labelled, sections
from benchmarks.network import model, packed
from memories.text.sentences import sentences
from sessions_app.language.classifier import CHANGES, FRAMES, JOINTS, VERDICTS, WEIGHTS_FILE
from sessions_app.language.clauses import cut
from sessions_app.language.commands.facts import verb_at
from sessions_app.language.commands.grammar import Said
from sessions_app.language.features import features
from sessions_app.language.gates import cannot_last
from sessions_app.language.sentences import trim
from sessions_app.language.statements import AS_A_REPLY
from sessions_app.language.words import stem, words

# Each file's verdict and frame, and how many examples are drawn from a line that has choices.
FILES = {
    "lasting": ("lasting", "own", 0),
    "tastes": ("lasting", "own", 28),
    "lasting_talk": ("lasting", "own", 9),
    "ended": ("ended", "own", 10),
    "passing": ("passing", None, 0),
    "passing_talk": ("passing", "own", 16),
    "telling": (None, "own", 20),
    "handing_over": ("passing", "handing_over", 20),
    "staging": ("passing", "staging", 16),
    "prose": ("passing", "prose", 14),
}
# The public lines have no labels. Nearly all are passing, and these openings mark the rest.
MAY_LAST = """i|we _? _? use|prefer|like|love|hate|avoid|enjoy|live|work|run|own|speak,
    i|we have|got a|an|two, i am a|an|on|using|running|from|new, i am _ years, my _ _? is|has a|an,
    i have been, i|we _? _? switched|moved|migrated"""
HELP_CLAUSES, CHAT_CLAUSES, CHATS_APART = 3000, 1000, 6
BARE_SLOTS = ("name", "job", "odd", "tech", "time")  # These need no braces inside a choice.
CHOICE = re.compile(r"\{([^{}]*)\}")

Example = tuple[str, str | None, str | None]  # A text, its verdict and its frame.


def written() -> list[Example]:
    slots = slots_of()
    examples = [
        (text, verdict, frame)
        for name, (verdict, frame, draws) in FILES.items()
        for line in labelled(f"reader/{name}")
        for text in (drawn(line, slots, draws) if draws else [line])
    ]
    return [*dict.fromkeys(examples)]


def pieces(examples: Sequence[Example], corpus: dict[str, Any]) -> tuple[list[str], list[str]]:
    """Single clauses: those that last, and those that do not."""
    facts = [text for text, verdict, _ in examples if verdict in ("lasting", "ended")]
    facts += sorted({f for chat in corpus["persona_chats"][:300] for f in chat["personas"][0]})
    remarks = [
        text for text, verdict, frame in examples if verdict == "passing" and frame in (None, "own")
    ]
    return facts, remarks + [text for text in corpus["requests"] if len(text) < 70]


def unbroken() -> list[str]:
    """More are drawn from a line that has more choices."""
    lines = labelled("reader/unbroken")
    return [*dict.fromkeys(t for line in lines for t in drawn(line, {}, line.count("|") * 5))]


def marked() -> Iterator[Example]:
    """The clauses of whole messages, as the reader cuts them, and the marked parts themselves."""
    for line in lives.messages():
        marks = {m[1] or m[2]: "lasting" if m[1] else "ended" for m in MARK.finditer(line)}
        text = lives.unmarked(line)
        yield from ((part, verdict, None) for part, verdict in marks.items())
        for sentence in (text[a:b].strip() for a, b in sentences(text)):
            if marks:
                yield sentence, None, "own"
            lead, _, rest = sentence.partition(": ")
            if any(part in rest for part in marks):
                yield f"{lead}:", None, "own"
            for clause in cut(trim(sentence)):
                said = clause.said.rstrip(".!")
                part = next((part for part in marks if part in said or said in part), "")
                # A scrap that the cutter has left of a fact makes no sense alone.
                is_scrap = len(said) < 0.6 * len(part) and not verb_at(Said.of(clause.text))
                if not cannot_last(said):
                    yield clause.text, marks[part] if part and not is_scrap else "passing", None


def replies() -> Iterator[Example]:
    """Short replies to a question: those that answer it, and those that only react."""
    slots, rows = slots_of(), sections("reader/replies")
    for section, verdict, draws in (("answers", "lasting", 12), ("dodges", "passing", 1)):
        lines = (line for row in rows[section] for line in row)
        for text in dict.fromkeys(text for line in lines for text in drawn(line, slots, draws)):
            for typed in (text, text.lower(), text.capitalize()):
                yield AS_A_REPLY + typed, verdict, None


def slots_of() -> dict[str, str]:
    return dict(line.split(": ") for line in labelled("reader/slots"))


def drawn(line: str, slots: dict[str, str], draws: int) -> Iterator[str]:
    """Each choice is taken in turn, so that none is left out. No line changes another's draws."""
    chance = random.Random(line)
    decks: dict[int, list[int]] = {}
    for _ in range(draws):
        text = line
        for place in range(line.count("{")):
            found = CHOICE.search(text)
            assert found, line
            options = found[1].split("|")
            deck = decks[place] = decks.get(place) or chance.sample(
                range(len(options)), len(options)
            )
            picked = options[deck.pop()]
            if picked in slots and (len(options) == 1 or picked in BARE_SLOTS):
                picked = chance.choice(slots[picked].split("|"))
            text = text[: found.start()] + picked + text[found.end() :]
        yield " ".join(text.split())


def public(corpus: dict[str, Any], chance: random.Random) -> list[Example]:
    chats = corpus["persona_chats"]
    facts = sorted({fact for chat in chats for side in chat["personas"] for fact in side})
    talk = passing_clauses(text for chat in chats[:250] for _, text in chat["turns"])
    # In these chats, what is said of oneself is mostly a fact, unlike what is said to the other.
    talk = [text for text in talk if Said.of(text).has("you|that|it|too|they")]
    help_lines = passing_clauses(corpus["help_lines"])
    # Those that resemble a statement teach the most.
    help_lines = [text for text in help_lines if Said.of(text)[:5].has("i|my|we|is|are|has")]
    passing = passing_clauses(corpus["requests"])
    passing += chance.sample(talk, CHAT_CLAUSES) + chance.sample(help_lines, HELP_CLAUSES)
    return [
        *((fact, "lasting", "own") for fact in facts),
        *((text, "passing", None) for text in passing),
        *((text, None, "own") for text in chance.sample(corpus["help_lines"], 1500)),
        *((text, None, "own") for text in talk[:500]),
        *(
            (text, None, "own")
            for text in corpus["requests"]
            if text.endswith("?") and ":" not in text
        ),
    ]


def passing_clauses(messages: Iterable[str]) -> list[str]:
    found = (c.text for text in messages for a, b in sentences(text) for c in cut(trim(text[a:b])))
    return [
        text
        for text in dict.fromkeys(found)
        if not (cannot_last(text) or Said.of(text)[:6].has(MAY_LAST))
    ]


def everyday_stems(corpus: dict[str, Any], examples: Sequence[Example]) -> frozenset[str]:
    """Of the words that careful writers leave in lower case, and that hasty ones use often."""
    careful = [text for chat in corpus["persona_chats"] for _, text in chat["turns"]]
    careful += corpus["requests"] + [text for text, _, _ in examples]
    careful += [text for text in lives.messages() if not text.islower()]
    inside = Counter(word for text in careful for word in re.findall(r"(?<=[\w,] )\w+", text))
    hasty = Counter(word for text in corpus["help_lines"] for word in words(text))
    plain = {
        word for word, count in inside.items() if count > inside[word.title()] and word.islower()
    }
    plain |= {word for word, count in hasty.items() if count >= 4 and not inside[word.title()]}
    return frozenset(stem(word) for word in plain if word.isalpha())


def as_typed(text: str, chance: random.Random) -> str:
    """Capitals and full stops must say nothing about a label, since people leave them out."""
    text = text.removesuffix(".") + chance.choice(("", "", "." if text[-1:].isalnum() else ""))
    return chance.choice((text.lower(), text, text[:1].upper() + text[1:]))


def train(corpus: dict[str, Any]) -> dict[str, np.ndarray]:
    examples, embedder = written(), default_embedder()
    common = everyday_stems(corpus, examples)
    cutter = {"common": packed(sorted(common))}
    cuts = joints.examples(*pieces(examples, corpus), unbroken(), common)
    cutter |= model("joint", JOINTS, cuts, width=16)
    # The other examples are clauses, as this model cuts them. The reader has loaded nothing yet.
    np.savez(WEIGHTS_FILE, allow_pickle=False, **cutter)
    # A line with choices gives many examples, and must not outweigh a message for that.
    examples += 2 * [*marked()]
    remarks = [text for text, verdict, frame in examples if verdict == "passing" and not frame]
    examples += [*replies(), *public(corpus, random.Random(0))]
    examples = [(as_typed(text, random.Random(text)), *labels) for text, *labels in examples]
    judged = [(trim(text), verdict) for text, verdict, _ in examples if verdict]
    framed = [(text, frame) for text, _, frame in examples if frame]
    # Nearly all are "own", but few of those end as a handing over does.
    framed += 2 * [pair for pair in framed if pair[1] != "own" or pair[0].endswith(":")]
    clauses = [(features(text, common), verdict) for text, verdict in judged]
    vectors = embedder.embed([text for text, _ in judged])
    chats = corpus["persona_chats"][::CHATS_APART]
    pairs, pair_vectors = changes.examples(remarks, chats, common, embedder)
    return {
        **cutter,
        **model("frame", FRAMES, [(features(t, common), frame) for t, frame in framed], width=24),
        **model("words", VERDICTS, clauses, width=24),
        **model("meaning", VERDICTS, clauses, width=64, vectors=vectors),
        **model("change", CHANGES, pairs, width=128, vectors=pair_vectors),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the built-in reader.")
    parser.add_argument("text", type=Path, help="requests, persona_chats and help_lines, as JSON")
    corpus = json.loads(gzip.decompress(parser.parse_args().text.read_bytes()))
    np.savez_compressed(WEIGHTS_FILE, allow_pickle=False, **train(corpus))


if __name__ == "__main__":
    main()
