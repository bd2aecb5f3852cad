import pytest
from django.test import Client

from project.accounts import tokens


class Script:
    def __init__(self, user):
        self.token = tokens.create(user, "tests")
        bearer = {"Authorization": f"Bearer {self.token}"}
        self.client = Client(headers=bearer, enforce_csrf_checks=True)

    def send(self, method, address, body="", *, headers=None, **params):
        address = address if "://" in address else f"/api/v1{address}"
        send = getattr(self.client, method)
        if method == "get":
            return send(address, query_params=params or None, headers=headers)
        return send(address, body, "application/json", query_params=params, headers=headers)

    def expect(self, status, *request, **options):
        response = self.send(*request, **options)
        assert response.status_code == status, response.content
        return response.json() if response.content else None

    def get(self, address, **params):
        return self.expect(200, "get", address, **params)

    def submit(self, *links, headers=None, **options):
        return self.expect(202, "post", "/downloads", {"links": links, **options}, headers=headers)

    def refusal(self, *request, **options):
        response = self.send(*request, **options)
        assert response.json()["message"]
        return response.status_code, response.json()["code"]

    def pages(self, address, **params):
        yield (page := self.get(address, **params))
        while page["next"]:
            yield (page := self.get(page["next"]))

    def items(self, address, **params):
        return [item for page in self.pages(address, **params) for item in page["items"]]


@pytest.fixture
def script(api, owner):
    return Script(owner)
