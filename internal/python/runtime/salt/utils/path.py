"""Programs."""

from __future__ import annotations

import os
import shutil


def which(exe: str) -> str | None:
    return shutil.which(exe) or shutil.which(exe, path="/sbin:/bin:/usr/sbin:/usr/bin:/usr/local/sbin:/usr/local/bin")


def which_bin(exes: list[str]) -> str | None:
    return next(filter(None, map(which, exes)), None)


def expand(path: str) -> str:
    return os.path.realpath(os.path.expandvars(os.path.expanduser(path)))


join = os.path.join
os_walk = os.walk
readlink = os.readlink
islink = os.path.islink
