from sessions_app.admin import conversations, documents, traces

__all__ = ["conversations", "documents", "traces"]
