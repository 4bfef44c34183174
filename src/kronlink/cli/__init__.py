"""The ``kronlink`` command."""

from kronlink.cli.app import main

__all__ = ["main"]
