import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data_dir():
    """The folder of public data sets. Tests that need it skip where there is none."""
    folder = os.environ.get("KRONLINK_DATA")
    if not folder:
        pytest.skip("KRONLINK_DATA does not name a folder with the public data sets")
    return Path(folder)
