"""Job ids."""

from __future__ import annotations

from datetime import datetime, timezone
from typing import Any

_FORMAT = "%Y%m%d%H%M%S%f"


def gen_jid(opts: object = None) -> str:
    return datetime.now(timezone.utc).strftime(_FORMAT)


def is_jid(jid: Any) -> bool:
    return isinstance(jid, str) and len(jid.partition("_")[0]) == len(gen_jid()) and jid.partition("_")[0].isdigit()


def jid_to_time(jid: Any) -> str:
    if not is_jid(str(jid)):
        return ""
    return datetime.strptime(str(jid).partition("_")[0], _FORMAT).strftime("%Y, %b %d %H:%M:%S.%f")


def format_jid_instance(jid: str, job: dict[str, Any]) -> dict[str, Any]:
    return {
        "Function": job.get("fun", "unknown-function"),
        "Arguments": list(job.get("arg", [])),
        "Target": job.get("tgt", "unknown-target"),
        "Target-type": job.get("tgt_type", "list"),
        "User": job.get("user", "root"),
        "StartTime": jid_to_time(jid),
    }
