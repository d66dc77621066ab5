"""Which system this is."""

from __future__ import annotations

import sys


def is_linux() -> bool:
    return sys.platform.startswith("linux")


def is_darwin() -> bool:
    return sys.platform.startswith("darwin")


def is_freebsd() -> bool:
    return sys.platform.startswith("freebsd")


def is_windows() -> bool:
    return False


is_proxy = is_sunos = is_openbsd = is_netbsd = is_aix = is_junos = is_smartos = is_windows
