"""A real SMTP server on loopback, and an address that it can be sent to."""

import email
import email.policy
import socket

from aiosmtpd.controller import Controller

from project.accounts import addresses


def give_confirmed_address(user):
    user.email = f"{user}@example.org"
    user.save()
    addresses.confirm(user)


class MailServer:
    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"smtp://127.0.0.1:{self.port}"
        self.mails, self.refused = [], set()
        self.last_bytes = b""
        self._controller = None

    def start(self):
        self._controller = Controller(self, "127.0.0.1", self.port, server_hostname="localhost")
        self._controller.start()

    def stop(self):
        if self._controller:
            self._controller.stop()
            self._controller = None

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refused:
            return "550 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.last_bytes = envelope.content
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"
