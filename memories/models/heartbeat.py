from datetime import timedelta

from django.db import models
from django.utils import timezone

SILENCE = timedelta(seconds=20)


class Heartbeat(models.Model):
    """When a background process last showed that it works."""

    name = models.CharField(max_length=32, primary_key=True)
    at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name

    @classmethod
    def beat(cls, name: str) -> None:
        Heartbeat.objects.bulk_create(
            [cls(name=name, at=timezone.now())],
            update_conflicts=True,
            update_fields=["at"],
            unique_fields=["name"],
        )

    @classmethod
    def is_alive(cls, name: str) -> bool:
        return cls.objects.filter(name=name, at__gt=timezone.now() - SILENCE).exists()
