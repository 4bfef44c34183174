import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from kronlink.datasets import download, fetch

CONTENT = b"P01\tP02\n"
FILE = "toy/links.txt"


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The one file of the registry, on a loopback server, with an empty cache."""
    site = tmp_path / "site"
    (site / "toy").mkdir(parents=True)
    (site / FILE).write_bytes(CONTENT)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site))
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    entry = hashlib.sha256(CONTENT).hexdigest(), f"http://127.0.0.1:{server.server_port}/{FILE}"
    monkeypatch.setattr(download, "_registry", lambda: {FILE: entry})
    monkeypatch.setattr(download.pooch, "os_cache", lambda name: tmp_path / "cache")
    monkeypatch.delenv("KRONLINK_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield site / FILE
    server.shutdown()
    server.server_close()
    thread.join()


def test_a_file_is_downloaded_once(served):
    path = fetch(FILE)
    served.unlink()
    assert fetch(FILE) == path
    assert path.read_bytes() == CONTENT


def test_a_damaged_cache_is_downloaded_again(served):
    fetch(FILE).write_bytes(b"P01")
    assert fetch(FILE).read_bytes() == CONTENT


def test_a_changed_download_is_refused_and_not_kept(served, tmp_path):
    served.write_bytes(b"other")
    with pytest.raises(ValueError, match="SHA256"):
        fetch(FILE)
    assert not (tmp_path / "cache" / FILE).exists()


def test_a_failed_download_says_how_to_work_offline(served):
    served.unlink()
    with pytest.raises(OSError, match=r"could not download toy/links\.txt.*KRONLINK_DATA"):
        fetch(FILE)


def test_a_given_folder_is_checked_and_never_written(served, tmp_path, monkeypatch):
    local = tmp_path / "given" / FILE
    local.parent.mkdir(parents=True)
    monkeypatch.setenv("KRONLINK_DATA", str(tmp_path / "given"))
    with pytest.raises(FileNotFoundError, match=r"has no toy/links\.txt"):
        fetch(FILE)
    local.write_bytes(b"other")
    with pytest.raises(ValueError, match="not the pinned file"):
        fetch(FILE)
    assert local.read_bytes() == b"other"
    local.write_bytes(CONTENT)
    assert fetch(FILE) == local
    assert not (tmp_path / "cache").exists()


def test_an_unknown_file_is_refused(served):
    with pytest.raises(ValueError, match="file must be one of"):
        fetch("toy/other.txt")


def test_every_registered_file_has_its_hash(data_dir):
    assert all(fetch(file) == data_dir / file for file in download._registry())
