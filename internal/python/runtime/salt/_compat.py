"""What Salt once supplied for older Pythons."""

import ipaddress

__all__ = ["ipaddress"]
