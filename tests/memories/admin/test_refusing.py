import pytest
from django.db import OperationalError, connection, transaction

from memories.models import Activity, Memory, Owner
from tests.memories.admin.staff import errors, url


@pytest.mark.parametrize(
    "typed", ["[1]", "{", '{"a": NaN}', '{"a": "\\ud800"}', "[" * 5000, "9" * 5000], ids=range(6)
)
def test_metadata_that_cannot_be_stored_comes_back_as_typed(root, api, typed):
    api.save("Rows.")
    response = root.edit(Memory.objects.get(), metadata=typed)
    assert list(errors(response)) == ["metadata"]
    assert response.context["adminform"].form["metadata"].value() == typed


@pytest.mark.parametrize("model", [Memory, Activity, Owner])
def test_no_filter_or_selection_gives_a_server_error(root, model):
    address = url(model, "changelist")
    for bad in ("\x00", "9" * 30, "0001-01-01T00:00+23:00"):
        for name in ("id__in", "at__gte", "created_at__gte", "state__exact"):
            with transaction.atomic():  # On PostgreSQL, a refused query would end the test's own.
                assert root.client.get(address, {name: bad}).status_code < 500
                transaction.set_rollback(True)
        asked = {"action": "delete_selected", "_selected_action": bad}
        assert root.client.post(address, asked).status_code < 500


def test_a_busy_database_is_named(root, api):
    def refuse_writes(execute, sql, *arguments):
        if sql.startswith(("INSERT", "UPDATE")):
            raise OperationalError("database is locked")
        return execute(sql, *arguments)

    api.save("Rows.")
    memory = Memory.objects.get()
    typed = root.form(memory) | {"text": "Sings."}
    with connection.execute_wrapper(refuse_writes):
        response = root.client.post(url(memory), typed)
    assert (response.status_code, "busy" in response.text) == (503, True)


def test_what_staff_may_not_do_gets_a_page_with_a_way_back(root):
    response = root.client.get(url(Activity, "add"))
    assert (response.status_code, "Back to the admin" in response.text) == (403, True)
