import pytest
from django.contrib.auth.models import Permission

from memories.models import Owner
from tests.memories.admin.staff import Staff


@pytest.fixture
def root(db):
    return Staff(Owner.objects.create_superuser("root"))


@pytest.fixture
def clerk(db):
    """Staff with every permission but the one to other owners' text."""
    person = Owner.objects.create_user("clerk", is_staff=True)
    person.user_permissions.set(Permission.objects.exclude(codename="access_others_text"))
    return Staff(person)
