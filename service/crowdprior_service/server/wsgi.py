"""The API behind Gunicorn."""

import socket
from collections.abc import Callable
from typing import Any

from gunicorn import util
from gunicorn.app.base import BaseApplication

from crowdprior import limits
from crowdprior.errors import Refused
from crowdprior_service.api.problems import CONTENT_TYPE, problem_json

PROCESSES = 2


class Server(BaseApplication):
    """Each process calls `after_fork` before it serves."""

    def __init__(self, app: Callable[..., Any], bind: str, after_fork: Callable[[], None] = lambda: None) -> None:
        self.app, self.bind, self.after_fork = app, bind, after_fork
        super().__init__()

    def load_config(self) -> None:
        settings = {
            "bind": self.bind,
            "workers": PROCESSES,
            "worker_class": "gthread",
            # A held ?wait= takes a thread. They are started only as needed.
            "threads": limits.WAITING_CLIENTS + 32,
            "keepalive": 30,
            "graceful_timeout": 2,
            "timeout": 300,
            "limit_request_line": 8190,
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        for name, value in settings.items():
            self.cfg.set(name, value)

    def load(self) -> Callable[..., Any]:
        # Gunicorn has no setting for the page that it sends when a request is too broken or long to reach us.
        # So its version is pinned.
        util.write_error = _write_problem
        self.after_fork()
        return self.app


def _write_problem(client: socket.socket, status: int, reason: str, message: str) -> None:
    body = problem_json(Refused(message or reason, status=status))
    head = f"HTTP/1.1 {status} {reason}\r\nConnection: close\r\nContent-Type: {CONTENT_TYPE}\r\n"
    util.write_nonblock(client, f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)


def address(host: str, port: int) -> str:
    """Join a host and a port, with brackets round an IPv6 address."""
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
