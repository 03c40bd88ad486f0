from importlib import import_module

from django.apps import AppConfig


class BuzzsiteConfig(AppConfig):
    name = "buzzsite"

    def ready(self) -> None:
        # Not in __init__.py, as is usual, because buzzsite.client must import without Django.
        import_module("buzzsite.celery")
        import_module("buzzsite.checks")
