"""The one error that users see."""


class FindingsError(Exception):
    """Something could not be done. The message names the cause, and the hint the way out."""

    def __init__(self, message: str, hint: str | None = None) -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message} {self.hint}" if self.hint else self.message
