"""Files."""

from __future__ import annotations

import contextlib
import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from typing import IO, Any

TEMPFILE_PREFIX = "__salt.tmp."


def fopen(path: Any, mode: str = "r", **options: Any) -> IO[Any]:
    if "b" not in mode:
        options.setdefault("encoding", "utf-8")
    return open(path, mode, **options)


def mkstemp(close_fd: bool = True, **options: Any) -> Any:
    descriptor, path = tempfile.mkstemp(**{"prefix": TEMPFILE_PREFIX, **options})
    if not close_fd:
        return descriptor, path
    os.close(descriptor)
    return path


@contextlib.contextmanager
def flopen(path: Any, mode: str = "r", **options: Any) -> Iterator[IO[Any]]:
    """Open a file under a lock, which is taken before the file is emptied."""
    with fopen(path, mode.replace("w", "a"), **options) as file:
        fcntl.flock(file, fcntl.LOCK_SH if mode.strip("bt") == "r" else fcntl.LOCK_EX)
        if "w" in mode:
            file.truncate(0)
        yield file


@contextlib.contextmanager
def set_umask(mask: int | None) -> Iterator[None]:
    previous = None if mask is None else os.umask(mask)
    try:
        yield
    finally:
        if previous is not None:
            os.umask(previous)


def safe_rm(path: str) -> None:
    with contextlib.suppress(OSError):
        os.remove(path)


def remove(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.remove(path)


def rm_rf(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    else:
        os.remove(path)


def copyfile(source: str, dest: str, backup_mode: str = "", cachedir: str = "") -> None:
    from salt.utils.atomicfile import atomic_open

    if backup_mode in ("minion", "both") and os.path.exists(dest):
        kept = os.path.join(cachedir, "file_backup", dest.lstrip("/")) + time.strftime("_%a_%b_%d_%H:%M:%S_000000_%Y")
        os.makedirs(os.path.dirname(kept), exist_ok=True)
        shutil.copy2(dest, kept)
    with open(source, "rb") as original, atomic_open(dest, "wb") as copy:
        shutil.copyfileobj(original, copy)


def normalize_mode(mode: Any) -> str | None:
    return None if mode is None else str(mode).replace("0o", "0").strip("'\"").lstrip("0").zfill(4)
