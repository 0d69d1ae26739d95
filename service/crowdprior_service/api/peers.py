"""Whether the other end of a connection is a process of this user on this machine."""

import os
import socket
import sys
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import Path
from weakref import WeakKeyDictionary

import psutil

from crowdprior_service.processes import PSUTIL_ERRORS

End = tuple[IPv4Address | IPv6Address, int]
SOCKET_TABLES = [table for table in (Path("/proc/net/tcp"), Path("/proc/net/tcp6")) if table.exists()]
_judged: WeakKeyDictionary[socket.socket, bool] = WeakKeyDictionary()


def is_own_user(connection: socket.socket) -> bool:
    """Tell whether a connection comes over loopback from this user. Each is looked up once."""
    if connection not in _judged:
        try:
            _judged[connection] = _look_up(connection)
        except PSUTIL_ERRORS:
            # The caller is then asked for a token.
            return False
    return _judged[connection]


def _look_up(connection: socket.socket) -> bool:
    theirs = _end(*connection.getpeername()[:2])
    ours = _end(*connection.getsockname()[:2])
    # Linux's tables also cover processes that psutil may not look into, such as an SSH tunnel's.
    find = in_socket_tables if SOCKET_TABLES else in_own_processes
    # Twice, since a list that changes while it is read can skip an entry.
    return theirs[0].is_loopback and (find(theirs, ours) or find(theirs, ours))


def in_socket_tables(theirs: End, ours: End) -> bool:
    """Tell from Linux's tables of sockets whether this user owns the other end."""
    port = f":{theirs[1]:04X} "
    for table in SOCKET_TABLES:
        with table.open() as lines:
            for _, local, remote, _, _, _, _, user, _, inode, *_ in (line.split() for line in lines if port in line):
                # A socket that has been closed has no inode, and is listed as root's.
                if (_listed_end(local), _listed_end(remote)) == (theirs, ours) and inode != "0":
                    return int(user) == os.geteuid()
    return False


def in_own_processes(theirs: End, ours: End) -> bool:
    """Tell whether one of this user's processes holds the other end."""
    # The newest first, as a command that was just typed is the likeliest caller.
    for pid in reversed(psutil.pids()):
        with suppress(*PSUTIL_ERRORS):
            process = psutil.Process(pid)
            held = process.net_connections("tcp") if process.uids().effective == os.geteuid() else []
            if any(each.raddr and (_end(*each.laddr), _end(*each.raddr)) == (theirs, ours) for each in held):
                return True
    return False


def _end(host: str | bytes, port: int) -> End:
    address = ip_address(host)
    return getattr(address, "ipv4_mapped", None) or address, port


def _listed_end(listed: str) -> End:
    """Read an address that is written as 32-bit words in hexadecimal, and a port."""
    host, port = listed.split(":")
    words = (int(host[at : at + 8], 16).to_bytes(4, sys.byteorder) for at in range(0, len(host), 8))
    return _end(b"".join(words), int(port, 16))
