"""Getting the files of the public data sets, each checked against its pinned hash."""

import os
from functools import cache
from importlib import resources
from pathlib import Path

import pooch

from kronlink._checks import check_choice


def fetch(file: str) -> Path:
    """Return the path of a data file, which is downloaded on first use.

    If ``KRONLINK_DATA`` names a folder, the file is taken from there, and nothing is downloaded
    or written. Either way its SHA-256 is checked.

    Parameters
    ----------
    file : str
        Folder and name, such as ``"yamanishi2008/gpcr_admat_dgc.txt"``.
    """
    check_choice("file", file, _registry())
    sha256, url = _registry()[file]
    folder = os.environ.get("KRONLINK_DATA")
    if not folder:
        return _download(file, sha256, url)
    path = Path(folder).expanduser() / file
    if not path.is_file():
        raise FileNotFoundError(
            f"KRONLINK_DATA names {folder}, which has no {file}: save {url} there, "
            "or unset the variable to have it downloaded"
        )
    found = pooch.file_hash(str(path))
    if found != sha256:
        raise ValueError(f"{path} is not the pinned file: its SHA-256 is {found}, not {sha256}")
    return path


def _download(file: str, sha256: str, url: str) -> Path:
    path = Path(pooch.os_cache("kronlink")) / file
    try:
        return Path(pooch.retrieve(url, sha256, fname=path.name, path=path.parent))
    except OSError as error:
        raise OSError(
            f"could not download {file} from {url} ({error}). To work offline, "
            "set KRONLINK_DATA to a folder that has the file"
        ) from error


@cache
def _registry() -> dict[str, tuple[str, str]]:
    text = (resources.files("kronlink.datasets") / "registry.tsv").read_text(encoding="utf-8")
    rows = (line.split("\t") for line in text.splitlines()[1:])
    return {file: (sha256, url) for file, sha256, url in rows}
