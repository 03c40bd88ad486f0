from datetime import timedelta
from uuid import UUID

import pytest
from django.db import connection
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from memories import query_plans
from memories.models import Memory, Token
from memories.prepared import Fixed, prepared, prepared_update


def chosen(ids, app, pinned, before):
    rows = Memory.objects.select_related("notebook").filter(pk__in=ids, pinned=pinned)
    rows = rows.filter(created_at__lt=before).order_by("created_at")
    return rows if app is None else rows.filter(app=app)


def test_a_prepared_query_gives_what_its_queryset_does_for_each_call(api):
    saves = [("a", True), ("a", False), ("100% ' b", False), ("", False)]
    ids = [UUID(api.save(f"Note {n}", app=a, pinned=p)["id"]) for n, (a, p) in enumerate(saves)]
    fetch, now = prepared(chosen), timezone.now()
    calls = [
        (ids, "a", False, now),
        (ids, "100% ' b", False, now),
        (ids, "a", True, now),
        (ids, None, False, now),
        (ids[:2], None, False, now),
        (ids[2:], None, False, now),
        (ids, None, False, now - timedelta(days=1)),
    ]
    assert [len(fetch(*call)) for call in calls] == [1, 1, 1, 3, 1, 2, 0]
    for call in calls:
        rows = [(m.pk, m.text, m.created_at, m.notebook.revision) for m in fetch(*call)]
        assert rows == [(m.pk, m.text, m.created_at, m.notebook.revision) for m in chosen(*call)]


@pytest.mark.parametrize(
    "shaped",
    [
        lambda rows: rows.values("marked", "pk", "created_at"),
        lambda rows: rows.values_list("marked", "pk", "created_at"),
        lambda rows: rows.values_list("pk", "marked", named=True),
        lambda rows: rows.values_list("pinned", flat=True).distinct(),
    ],
)
def test_prepared_values_come_in_the_querysets_form(api, shaped):
    for number in range(3):
        api.save(f"Note {number}", pinned=number == 1)

    def build(limit):
        marked = Exists(Memory.objects.filter(pk=OuterRef("pk"), pinned=True))
        return shaped(Memory.objects.annotate(marked=marked).order_by("created_at"))[:limit]

    fetch = prepared(build)
    for limit in (2, 3):
        assert repr(fetch(Fixed(limit))) == repr(list(build(limit)))


def test_prepared_rows_are_whole_models(api, owner_api, django_assert_num_queries):
    def build():
        return Token.objects.select_related("agent__owner").defer("hint").order_by("agent")

    def state(row):
        if row is None:
            return None
        joined = {name: state(other) for name, other in row._state.fields_cache.items()}
        return vars(row) | {"_state": (row._state.adding, row._state.db, joined)}

    with django_assert_num_queries(1):
        tokens = prepared(build)()
    assert [state(token) for token in tokens] == [state(token) for token in build()]
    assert {token.agent for token in tokens} == {None, api.agent}
    assert all(token.hint.startswith("bz_") for token in tokens)


def test_a_prepared_update_changes_only_the_rows_of_that_call(api):
    one, two = (UUID(api.save(text)["id"]) for text in ("One", "Two"))
    file_under = prepared_update(lambda pk, app: (Memory.objects.filter(pk=pk), {"app": app}))
    assert [file_under(one, "x"), file_under(two, "y"), file_under(UUID(int=0), "z")] == [1, 1, 0]
    assert [memory["app"] for memory in api.memories()] == ["x", "y"]


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite keeps no plans")
@pytest.mark.parametrize("slow_seconds", [0, 60])
def test_postgresql_keeps_a_prepared_query_for_other_values(api, monkeypatch, slow_seconds):
    monkeypatch.setattr(query_plans, "SLOW_SECONDS", slow_seconds)
    ids = [UUID(api.save(f"Note {app}", app=app)["id"]) for app in "xyz"]
    name = f"app_{slow_seconds}"
    rows = Memory.objects.annotate(**{name: F("app")}).values_list(name, flat=True)
    fetch = prepared(lambda pk: rows.filter(pk=pk))
    assert [fetch(pk) for pk in ids] == [["x"], ["y"], ["z"]]
    with connection.cursor() as cursor:
        cursor.execute("SELECT statement, generic_plans + custom_plans FROM pg_prepared_statements")
        assert [runs for sql, runs in cursor if name in sql] == [3]
