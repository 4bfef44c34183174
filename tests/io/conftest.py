import pytest


@pytest.fixture
def file(tmp_path):
    """Save text or bytes exactly as given, and return the path."""

    def save(content, name="input.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
