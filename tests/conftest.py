import os
import signal
from pathlib import Path

import pytest


@pytest.fixture(scope="session", autouse=True)
def interruptible():
    """A shell's background job starts with Ctrl-C ignored, and some tests press it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def data_dir():
    """The folder of public data sets. Tests that need it skip where there is none."""
    folder = os.environ.get("KRONLINK_DATA")
    if not folder:
        pytest.skip("KRONLINK_DATA does not name a folder with the public data sets")
    return Path(folder)
