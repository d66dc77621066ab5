"""Digests."""

from __future__ import annotations

import hashlib

from salt.utils.stringutils import to_bytes


def get_hash(path: str, form: str = "sha256", chunk_size: int = 65536) -> str:
    digest = hashlib.new(form)
    with open(path, "rb") as file:
        while chunk := file.read(chunk_size):
            digest.update(chunk)
    return digest.hexdigest()


def md5_digest(instr: str | bytes) -> str:
    return hashlib.md5(to_bytes(instr)).hexdigest()


def sha256_digest(instr: str | bytes) -> str:
    return hashlib.sha256(to_bytes(instr)).hexdigest()
