"""Writing files so that a failure or Ctrl-C never leaves half of one."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a scratch file that takes the place of `path` only once it is whole."""
    given = Path(path)
    if given.exists() and not given.is_file():  # a pipe or a device must not be replaced
        with given.open("wb") as stream:
            yield stream
        return
    target = given.resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {given.parent}")
    scratch = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        with scratch.open("xb") as file:
            if target.exists():
                shutil.copymode(target, scratch)
            yield file
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)
