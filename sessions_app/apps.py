from importlib import import_module

from django.apps import AppConfig


class SessionsConfig(AppConfig):
    name = "sessions_app"
    verbose_name = "Conversations"

    def ready(self) -> None:
        # Connects their receivers.
        import_module("sessions_app.actions.erasing")
        import_module("sessions_app.actions.forgetting.at_once")
