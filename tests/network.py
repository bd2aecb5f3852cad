"""What tests put between the client and the stand-in. All of it is on loopback."""

import socketserver
import ssl
import subprocess
import threading
from contextlib import contextmanager

from tests.helpers import program


@contextmanager
def listening(handle):
    with socketserver.TCPServer(("127.0.0.1", 0), lambda client, *_: handle(client)) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"127.0.0.1:{server.server_address[1]}"
        server.shutdown()


def self_signed(pem):
    """Write a key and a certificate for localhost to that file, and return a server's context."""
    make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    more = ["-addext", "subjectAltName=DNS:localhost", "-keyout", pem, "-out", pem]
    subprocess.run([program("openssl"), *make.split(), *more], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    return context
