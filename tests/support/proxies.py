"""A SOCKS5 and HTTP proxy on loopback. Whatever host is asked for, it connects to one loopback server."""

import base64
import select
import socket
import socketserver
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class Proxy(socketserver.ThreadingTCPServer):
    """`login` is the user:password that it demands, and `asked` collects the hosts that it served."""

    daemon_threads = True

    def __init__(self, target_url, login=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.target, self.login, self.asked = ("127.0.0.1", urlsplit(target_url).port), login, []
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.speaks_socks = True

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        opening = self.request.recv(65536)
        forwarded = self._socks() if opening[:1] == b"\x05" and self.server.speaks_socks else self._http(opening)
        if forwarded is None:
            return
        with socket.create_connection(self.server.target) as target, suppress(ConnectionError):
            target.sendall(forwarded)
            other = {target: self.request, self.request: target}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)

    def _socks(self):
        self.request.sendall(b"\x05\x02" if self.server.login else b"\x05\x00")
        if self.server.login:
            given = self.request.recv(600)[2:]
            user, password = self.server.login.encode().split(b":")
            accepted = given == user + bytes([len(password)]) + password
            self.request.sendall(b"\x01\x00" if accepted else b"\x01\x01")
            if not accepted:
                return None
        self.server.asked.append(self.request.recv(600)[5:-2].decode())
        self.request.sendall(b"\x05\x00\x00\x01" + bytes(6))
        return b""

    def _http(self, opening):
        if not opening[:1].isalpha():
            return self.request.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")
        if self.server.login and base64.b64encode(self.server.login.encode()) not in opening:
            self.request.sendall(b"HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n")
            while self.request.recv(65536):  # closing with a body unread would reset the connection
                pass
            return None
        method, address, _ = opening.split(b" ", 2)
        if method == b"CONNECT":
            self.server.asked.append(address.decode().partition(":")[0])
            self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            return b""
        self.server.asked.append(urlsplit(address).hostname.decode())
        return opening.replace(b"http://" + urlsplit(address).netloc, b"", 1)
