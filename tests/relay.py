"""A TCP relay on loopback, whose connections a test can cut or freeze."""

import contextlib
import socket
import threading


class Relay:
    def __init__(self, target_port):
        self.is_open = True
        self._target = ("127.0.0.1", target_port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._sockets = []
        self._lock = threading.Lock()
        self._forwarding = threading.Event()
        self.thaw()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        with self._lock:
            _shut_down(*self._sockets)

    def freeze(self):
        """Connections stay open and new ones are accepted, but nothing is passed on."""
        self._forwarding.clear()

    def thaw(self):
        self._forwarding.set()

    def close(self):
        _shut_down(self._listener)
        self._listener.close()
        self.cut()
        self.thaw()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                if not self.is_open:
                    client.close()
                    continue
                threading.Thread(target=self._forward, args=(client,), daemon=True).start()

    def _forward(self, client):
        """Only this thread closes the two sockets, once nothing uses them any more."""
        with contextlib.suppress(OSError), client, socket.create_connection(self._target) as server:
            for one in (client, server):
                one.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with self._lock:
                self._sockets += (client, server)
            back = threading.Thread(target=self._pump, args=(server, client), daemon=True)
            back.start()
            self._pump(client, server)
            back.join()
            with self._lock:
                self._sockets = [one for one in self._sockets if one not in (client, server)]

    def _pump(self, source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(2**16):
                self.see(data)
                self._forwarding.wait()
                sink.sendall(data)
        _shut_down(source, sink)

    def see(self, data):
        """A test may replace this, to cut at a certain statement."""


def _shut_down(*sockets):
    for one in sockets:
        with contextlib.suppress(OSError):
            one.shutdown(socket.SHUT_RDWR)
