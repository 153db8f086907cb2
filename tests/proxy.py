"""A way to a server on which the open connections can be made to go silent."""

import socket
import threading
from contextlib import suppress
from dataclasses import replace


class Proxy:
    def __init__(self, database):
        self._server, self._listener = (database.host, database.port), socket.create_server(("127.0.0.1", 0))
        self.database = replace(database, host="127.0.0.1", port=self._listener.getsockname()[1])
        self._sockets, self._silent = [self._listener], set()
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for line in self._sockets:
            with suppress(OSError), line:
                line.shutdown(socket.SHUT_RDWR)

    def freeze(self):
        """Neither end hears anything more, not even that the other has closed. New connections still work."""
        self._silent.update(self._sockets)

    def _accept(self):
        with suppress(OSError):
            while True:
                ends = self._listener.accept()[0], socket.create_connection(self._server)
                self._sockets += ends
                for way in (ends, ends[::-1]):
                    threading.Thread(target=self._forward, args=way, daemon=True).start()

    def _forward(self, source, target):
        with suppress(OSError):
            while (data := source.recv(65536)) and source not in self._silent:
                target.sendall(data)
            if source not in self._silent:
                target.shutdown(socket.SHUT_WR)
