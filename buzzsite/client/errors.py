"""Why a call failed."""


class BuzzsiteError(Exception):
    """`code` is the server's name for the cause, and `field` is the input at fault."""

    def __init__(
        self,
        message: str,
        *,
        code: str = "",
        field: str | None = None,
        status: int | None = None,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(f"{field}: {message}" if field else message)
        self.message, self.code, self.field = message, code, field
        self.status, self.retry_after = status, retry_after


class Invalid(BuzzsiteError):
    """The input was refused, or is past a size limit."""


class Unauthorized(BuzzsiteError):
    """The token is unknown or revoked."""


class NotFound(BuzzsiteError):
    """It is missing, or this token may not reach it."""


class Conflict(BuzzsiteError):
    """It has changed since the version given, or clashes with something that exists."""


class RateLimited(BuzzsiteError):
    """`retry_after` is the wait in seconds."""


class ServerError(BuzzsiteError):
    """The server failed, or what answered is not Buzzsite."""


class Unreachable(BuzzsiteError):
    """No answer came. A write may or may not have been made."""


BY_STATUS: dict[int, type[BuzzsiteError]] = {
    400: Invalid,
    401: Unauthorized,
    404: NotFound,
    409: Conflict,
    410: NotFound,
    412: Conflict,
    413: Invalid,
    429: RateLimited,
}
