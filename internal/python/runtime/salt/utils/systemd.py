"""systemd."""

from __future__ import annotations

import os


def booted(context: object = None) -> bool:
    return os.path.isdir("/run/systemd/system")
