import pytest
from django.test import Client


@pytest.mark.parametrize(
    ("method", "address", "status", "words"),
    [
        ("get", "/accounts/invitations/", 403, "does not have the permission"),
        ("post", "/accounts/", 403, "gone stale"),
        ("get", "/tasks/7/", 404, "does not exist"),
        ("get", "/tasks/7/retry/", 405, "belongs to a button"),
    ],
)
def test_a_refusal_keeps_the_navigation(owner, method, address, status, words):
    client = Client(enforce_csrf_checks=True)
    client.force_login(owner, backend="django.contrib.auth.backends.ModelBackend")
    page = getattr(client, method)(address)
    assert (page.status_code, words in page.text, "My downloads" in page.text) == (status, 1, 1)
