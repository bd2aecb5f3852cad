import pytest

from project import environment


@pytest.mark.parametrize(
    ("address", "port", "encryption"),
    [
        ("smtp://127.0.0.1", 25, []),
        ("smtp+tls://127.0.0.1", 587, ["EMAIL_USE_TLS"]),
        ("smtps://127.0.0.1", 587, ["EMAIL_USE_TLS"]),
        ("smtp+ssl://ada:secret@127.0.0.1", 465, ["EMAIL_USE_SSL"]),
        ("SMTP+SSL://127.0.0.1", 465, ["EMAIL_USE_SSL"]),
        ("smtp+ssl://127.0.0.1:2465", 2465, ["EMAIL_USE_SSL"]),
    ],
)
def test_each_scheme_has_its_usual_port(address, port, encryption):
    server = environment.mail_server(address)
    assert server["EMAIL_PORT"] == port
    assert [name for name in server if name.startswith("EMAIL_USE_")] == encryption
