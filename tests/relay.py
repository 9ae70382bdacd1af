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
        self._forwarding = threading.Event()
        self.thaw()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        sockets, self._sockets = self._sockets, []
        for one in sockets:
            with contextlib.suppress(OSError), one:
                one.shutdown(socket.SHUT_RDWR)

    def freeze(self):
        """Connections stay open and new ones are accepted, but nothing is passed on."""
        self._forwarding.clear()

    def thaw(self):
        self._forwarding.set()

    def close(self):
        self._sockets.append(self._listener)
        self.cut()
        self.thaw()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                if not self.is_open:
                    client.close()
                    continue
                pair = (client, socket.create_connection(self._target))
                self._sockets += pair
                for ends in (pair, pair[::-1]):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pump, args=ends, daemon=True).start()

    def _pump(self, source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(2**16):
                self.see(data)
                self._forwarding.wait()
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)

    def see(self, data):
        """A test may replace this, to cut at a certain statement."""
