"""Why something was not done. Every way in shows these to its user, so none quotes stored text."""


class Refusal(Exception):
    code = "invalid"
    status = 400

    def __init__(
        self, message: str, *, field: str | None = None, code: str = "", status: int = 0
    ) -> None:
        super().__init__(message)
        self.message = message
        self.field = field
        self.code = code or self.code
        self.status = status or self.status

    def as_json(self) -> dict[str, dict[str, str | None]]:
        return {"error": {"code": self.code, "message": self.message, "field": self.field}}


class Invalid(Refusal):
    pass


class NotFound(Refusal):
    """Missing or forbidden: the two must look the same."""

    code = "not_found"
    status = 404

    def __init__(self, what: str, *, field: str | None = None) -> None:
        super().__init__(f"No such {what}.", field=field)


class Conflict(Refusal):
    code = "conflict"
    status = 409


class Stale(Refusal):
    code = "stale_version"
    status = 412


class TooLarge(Refusal):
    code = "too_large"
    status = 413


class RateLimited(Refusal):
    code = "rate_limited"
    status = 429

    def __init__(self, message: str, *, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Unreadable(Refusal):
    """A stored record is damaged, moved, or sealed under a key that is not here."""

    code = "unreadable"
    status = 500


class Unavailable(Refusal):
    code = "unavailable"
    status = 503

    @classmethod
    def because_of(cls, error: Exception) -> "Unavailable":
        """For a failure of the database itself."""
        if any(sign in str(error) for sign in ("disk is full", "No space left", "disk I/O error")):
            message = "The server's disk is full or cannot be written. Nothing was changed."
            return cls(message, code="disk_full", status=507)
        return cls("The database is busy or out of reach. Try again.")
