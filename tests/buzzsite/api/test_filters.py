"""One filter gives the same memories whether it lists, searches or forgets."""

import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memories.models import Memory

ORDERS = [
    {
        "text": "The kettle order shipped.",
        "topics": ["orders", "kitchen"],
        "metadata": {"paid": True, "items": 1, "to": {"city": "Oslo", "floor": 2}},
        "observed_at": "2025-01-10T00:00:00Z",
    },
    {
        "text": "The lamp order is late.",
        "topics": ["orders"],
        "app": "shop",
        "metadata": {"paid": 1, "items": 1.0, "note": None},
        "observed_at": "2025-03-10T00:00:00Z",
    },
    {
        "text": "Send every order by post.",
        "kind": "instruction",
        "metadata": {"items": "1"},
        "for_end_users": True,
        "observed_at": "2025-05-10T00:00:00Z",
    },
]
CASES = [
    ({"topics": ["orders"]}, {0, 1}),
    ({"topics": ["kitchen", "orders"]}, {0}),
    ({"topics": ["order"]}, set()),
    ({"metadata": {"paid": True}}, {0}),
    ({"metadata": {"items": 1}}, {0, 1}),
    ({"metadata": {"items": "1"}}, {2}),
    ({"metadata": {"note": None}}, {1}),
    ({"metadata": {"to": {"floor": 2, "city": "Oslo"}}}, {0}),
    ({"metadata": {"to": {"city": "Oslo"}}}, set()),
    ({"kind": "instruction"}, {2}),
    ({"for_end_users": False}, {0, 1}),
    ({"app": "shop", "topics": ["orders"]}, {1}),
    ({"observed_after": "2025-01-10T00:00:00Z"}, {1, 2}),
    ({"observed_after": "2025-02-01", "observed_before": "2025-04-01T00:00:00+02:00"}, {1}),
    ({"created_after": "2025-06-01T00:00:00Z"}, {0, 1, 2}),
    ({"created_before": "2025-06-01T00:00:00Z"}, set()),
]


def in_query(wanted):
    return {k: json.dumps(v) if isinstance(v, dict) else v for k, v in wanted.items()}


def test_lists_searches_and_forgetting_agree(api):
    for wanted, places in CASES:
        api.post("memories/batch/", {"memories": ORDERS})
        texts = {ORDERS[place]["text"] for place in places}
        assert set(api.texts(**in_query(wanted))) == texts, wanted
        assert set(api.search("order", **wanted)) == texts, wanted
        assert api.post("memories/forget/", wanted) == {"erased": len(texts)}, wanted
        assert set(api.texts()) == {order["text"] for order in ORDERS} - texts, wanted


def test_a_filter_applies_before_the_limit(api):
    near = [{"text": f"Refund number {n} was paid."} for n in range(120)]
    far = [{"text": f"Refund desk {n} has a plant.", "topics": ["office"]} for n in range(3)]
    api.post("memories/batch/", {"memories": [*near, *far]})
    assert len(api.search("Which refund was paid?", limit=2, topics=["office"])) == 2
    first = api.get("memories/", topics="office", limit=2)
    rest = api.get(first["next"].partition("/api/v1/")[2])
    assert [m["text"] for m in first["results"] + rest["results"]] == [m["text"] for m in far]
    assert rest["next"] is None


def test_a_search_follows_changes_to_how_a_memory_is_filed(api):
    saved = api.save("The lamp is late.", metadata={"status": "open"})
    assert api.search("lamp", metadata={"status": "open"})
    api.patch(f"memories/{saved['id']}/", {"metadata": {"status": "closed"}, "app": "shop"})
    assert not api.search("lamp", metadata={"status": "open"})
    assert api.search("lamp", metadata={"status": "closed"}, app="shop")


def test_sealed_values_never_reach_the_database(api):
    wanted = {"topics": ["marzipan"], "metadata": {"flavour": "marzipan"}}
    with CaptureQueriesContext(connection) as queries:
        api.post("memories/batch/", {"memories": [{"text": "A cake.", **wanted}]})
        assert api.texts(**in_query(wanted)) == api.search("cake", **wanted) == ["A cake."]
        assert api.post("memories/forget/", wanted) == {"erased": 1}
    assert not [query for query in queries if "marzipan" in query["sql"]]


def test_a_bad_filter_is_named_and_changes_nothing(api):
    api.save("The lamp is late.")
    for wanted, field in [
        ({"kind": "rumour"}, "kind"),
        ({"topic": "orders"}, "topic"),
        ({"topics": [" "]}, "topics"),
        ({"metadata": "paid"}, "metadata"),
        ({"created_after": "last week"}, "created_after"),
        ({"observed_before": "0001-01-02T00:00:00Z"}, "observed_before"),
        ({"created_after": "2025-02-01", "created_before": "2025-01-01"}, "created_after"),
    ]:
        answers = [
            api.get("memories/", expect=400, **wanted),
            api.post("memories/search/", {"query": "lamp", **wanted}, expect=400),
            api.post("memories/forget/", wanted, expect=400),
        ]
        assert [answer["error"]["field"] for answer in answers] == [field] * 3
    assert Memory.objects.count() == 1


@pytest.mark.parametrize("metadata", ["[1]", '{"a": "\\u0000"}', "[" * 5000])
def test_metadata_in_a_query_must_be_a_sound_object(api, metadata):
    assert api.get("memories/", metadata=metadata, expect=400)["error"]["field"] == "metadata"
