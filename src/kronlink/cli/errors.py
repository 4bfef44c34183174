"""Errors that the command line words in a way of its own."""

from pathlib import Path


class UsageError(Exception):
    """Flags that cannot be followed. The message names flags already."""


class ReadError(Exception):
    """A reader's complaint about a file whose options are set with ``--read``."""

    def __init__(self, path: Path, message: str) -> None:
        super().__init__(message)
        self.path = path
