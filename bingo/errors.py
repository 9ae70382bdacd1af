"""Failures that a user can cure. Each is shown as one message, and knows its exit code."""


class BingoError(Exception):
    """The job could not be done."""

    exit_code = 1

    def __init__(self, message: str, *, tip: str = "") -> None:
        """`tip` names commands that help, and is shown only where they can be typed."""
        super().__init__(message)
        self.tip = tip

    @property
    def with_tip(self) -> str:
        return f"{self} {self.tip}".rstrip()


class InputError(BingoError):
    """The command, the settings or an input file is wrong."""

    exit_code = 2


class BusyError(BingoError):
    """Another crawl holds the project."""

    exit_code = 3

    @classmethod
    def of(cls, where: str) -> "BusyError":
        return cls(f"Another crawl is running {where}. Wait for it, or stop it.")


class StoppedError(BingoError):
    """A signal ended the job."""

    def __init__(self, signal: int) -> None:
        super().__init__("Stopped. All that was done is saved.")
        self.exit_code = 128 + signal
