"""The release of Salt that Brine stands in for."""

from __future__ import annotations

from brine.channel import brine
from salt.utils.versions import Version


class SaltStackVersion(Version):
    def __init__(self, *parts: object) -> None:
        super().__init__(".".join(map(str, parts)))
        self.string, self.info = self.vstring, tuple(self.version)
        self.major, self.minor = (*self.info, 0)[:2]

    @classmethod
    def parse(cls, version_string: str) -> SaltStackVersion:
        return cls(version_string)


__saltstack_version__ = SaltStackVersion(brine.ask("version"))
__version__, __version_info__ = __saltstack_version__.string, __saltstack_version__.info
