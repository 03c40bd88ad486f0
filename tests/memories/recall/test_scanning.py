import pytest
from django.db import connection

from memories.models import Memory, Notebook
from memories.recall import scanning
from memories.text.literal import Words


@pytest.mark.django_db(transaction=True)
def test_every_batch_is_read_and_only_postgresql_holds_a_transaction(api, monkeypatch):
    monkeypatch.setattr(scanning, "ROWS_AT_ONCE", 2)
    texts = [f"Kiln {n} is in {town}." for n, town in enumerate(["Ghent", "Liège"] * 3)]
    ids = [api.post("memories/", {"text": text})["id"] for text in texts]
    in_transaction = set()

    def holds(text):
        in_transaction.add(connection.in_atomic_block)
        return Words.of("liege").are_in(text)

    rows, holders = Memory.objects.all(), Notebook.objects.all()
    found = scanning.scan(rows, ["text"], holds, keyed_by="notebook", holders=holders)

    assert found.ids == ids[::-2]
    assert in_transaction == {connection.vendor == "postgresql"}
    assert not connection.in_atomic_block
