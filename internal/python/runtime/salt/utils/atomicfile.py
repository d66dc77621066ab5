"""Files that change all at once."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Iterator
from typing import IO, Any

from salt.utils.files import copyfile, fopen, mkstemp, safe_rm


@contextlib.contextmanager
def atomic_open(filename: str, mode: str = "w") -> Iterator[IO[Any]]:
    draft = mkstemp(dir=os.path.dirname(filename) or ".")
    try:
        with fopen(draft, mode) as file:
            yield file
            if not file.closed:  # a crash must not leave an empty file under the name
                file.flush()
                os.fsync(file.fileno())
        if os.path.isfile(filename):
            old = os.stat(filename)
            os.chown(draft, old.st_uid, old.st_gid)
            shutil.copymode(filename, draft)
        os.replace(draft, filename)
    finally:
        safe_rm(draft)


def safe_atomic_write(dst: str, data: str | bytes, backup_mode: str = "", cachedir: str = "") -> None:
    draft = mkstemp()
    try:
        with fopen(draft, "w" if isinstance(data, str) else "wb") as file:
            file.write(data)
        copyfile(draft, dst, backup_mode, cachedir)
    finally:
        safe_rm(draft)
