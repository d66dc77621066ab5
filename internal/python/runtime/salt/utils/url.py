"""URLs."""

from __future__ import annotations

import re
from urllib.parse import parse_qs


def redact_http_basic_auth(output: str) -> str:
    return re.sub(r"(https?://)[^/\s]+@", r"\1<redacted>@", output)


def parse(url: str) -> tuple[str, str | None]:
    if not url.startswith("salt://"):
        return url, None
    path, _, query = url[len("salt://") :].partition("?")
    return path, next(iter(parse_qs(query).get("saltenv", [])), None)


def create(path: str, saltenv: str | None = None) -> str:
    return f"salt://{path}?saltenv={saltenv}" if saltenv else f"salt://{path}"
