import random
import tracemalloc
from dataclasses import replace
from datetime import timedelta
from uuid import UUID

import numpy as np
import pytest

from memories.recall.index import Entry, Index
from tests.memories.recall.indexed import NOW, Indexed

WORDS = ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heron", "yesterday"]


def unit(seed, dimensions=32):
    vector = np.random.default_rng(seed).normal(size=dimensions)
    return (vector / np.linalg.norm(vector)).astype(np.float16)


def invented(chance, number, dimensions=32):
    return Entry(
        id=UUID(int=number),
        text=f"{chance.choice(WORDS)}: {' '.join(chance.sample(WORDS, 3))}{chance.choice('.?')}",
        when=NOW - timedelta(days=chance.randrange(4)),
        vector=unit(chance.randrange(10**6), dimensions) if chance.random() < 0.8 else None,
        group=chance.choice("ab"),
    )


def built(entries):
    index = Index()
    for entry in entries:
        index.put(entry)
    return index


def scores(index, **options):
    hits = index.search("amber heron two days ago", unit(1), limit=1000, now=NOW, **options)
    assert hits == sorted(hits, key=lambda hit: -hit.score)
    return {hit.id: hit.score for hit in hits}


def test_an_index_changed_in_place_ranks_like_one_built_afresh():
    chance, index, current = random.Random(7), Index(), {}
    for _ in range(400):
        entry, step = invented(chance, chance.randrange(30)), chance.random()
        if step < 0.3:
            index.remove(entry.id)
            current.pop(entry.id, None)
        else:
            if step < 0.6 and entry.id in current:
                entry = replace(current[entry.id], vector=entry.vector)
            index.put(entry)
            current[entry.id] = entry
        assert index.ids() == set(current)
        assert len(index) == len(current)
        fresh = built(current.values())
        assert scores(index) == pytest.approx(scores(fresh), abs=1e-4)


def test_hidden_groups_leave_no_trace_in_hits_or_scores():
    chance = random.Random(3)
    entries = [invented(chance, number) for number in range(60)]
    alone = built([entry for entry in entries if entry.group == "a"])
    mixed = built(entries)

    assert scores(mixed, groups=["a", "unknown"]) == pytest.approx(scores(alone), abs=1e-5)
    assert scores(mixed, groups=[]) == {}


def test_an_entry_with_neither_keyword_nor_vector_is_no_hit():
    notebook = Indexed(["The boiler is serviced in autumn", "Parking is behind the bakery"])
    assert notebook.search("boiler") == ["The boiler is serviced in autumn"]
    assert notebook.search("") == notebook.search("boiler", limit=0) == []


def test_an_emptied_index_finds_nothing_and_can_be_filled_again():
    entry = Entry(UUID(int=1), "amber", NOW, unit(1))
    index = built([entry])
    index.remove(entry.id)
    assert scores(index) == {}
    index.put(entry)
    assert set(scores(index)) == {entry.id}


@pytest.mark.parametrize("odd", [unit(2, 16), np.zeros(32), np.full(32, np.nan)])
def test_a_vector_that_cannot_be_compared_leaves_its_entry_findable_by_keyword(odd):
    index = built([Entry(UUID(int=1), "amber", NOW, odd), Entry(UUID(int=2), "oak", NOW, unit(2))])
    assert max(scores(index).items(), key=lambda hit: hit[1])[0] == UUID(int=1)


def test_reported_size_is_close_to_the_memory_held():
    def filled():
        chance = random.Random(5)
        index = built(invented(chance, number, 384) for number in range(200))
        index.search("amber", None, limit=1)
        return index

    filled()  # Whatever is loaded on first use is not the index's.
    tracemalloc.start()
    index = filled()
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert index.nbytes == pytest.approx(held, rel=0.2)
