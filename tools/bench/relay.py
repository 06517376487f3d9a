"""Stands between a command and a simulator, to learn what each request costs the token."""

import os
import select
import tty
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import NamedTuple

from .programs import Simulator

POLL_SECONDS = 0.05
CHUNK_BYTES = 4096


class Exchange(NamedTuple):
    # From the start of a request to the start of the next, so that no cycle goes uncounted.
    cycles: int
    reply_bytes: int


def exchanges(token: Simulator, command: Callable[[str], object]) -> list[Exchange]:
    """Calls `command` with a port that leads to the token. Its last request is left out."""
    with ThreadPoolExecutor() as pool, ExitStack() as files:
        host, port = os.openpty()
        device = os.open(token.port, os.O_RDWR | os.O_NOCTTY)
        for file in (host, port, device):
            files.callback(os.close, file)
        tty.setraw(port)
        running = pool.submit(command, os.ttyname(port))
        found = []
        start, reply_bytes = token.count("cycles"), 0
        while not running.done():
            for source in select.select([host, device], [], [], POLL_SECONDS)[0]:
                data = os.read(source, CHUNK_BYTES)
                if source == device:
                    reply_bytes += len(data)
                elif reply_bytes:
                    now = token.count("cycles")
                    found.append(Exchange(now - start, reply_bytes))
                    start, reply_bytes = now, 0
                os.write(host if source == device else device, data)
        running.result()
    return found
