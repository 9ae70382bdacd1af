"""Failures that a user can cure. Each is shown as one message, and knows its exit code."""


class BingoError(Exception):
    """The job could not be done."""

    exit_code = 1


class InputError(BingoError):
    """The command, the settings or an input file is wrong."""

    exit_code = 2


class BusyError(BingoError):
    """Another crawl holds the project."""

    exit_code = 3
