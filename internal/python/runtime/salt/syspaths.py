"""The usual folders."""

from __future__ import annotations

ROOT_DIR = "/"
CONFIG_DIR = "/etc/salt"
CACHE_DIR = "/var/cache/salt"
LOGS_DIR = "/var/log/salt"
SOCK_DIR = "/var/run/salt"
PIDFILE_DIR = "/var/run"
SRV_ROOT_DIR = "/srv"
BASE_FILE_ROOTS_DIR = "/srv/salt"
BASE_PILLAR_ROOTS_DIR = "/srv/pillar"
