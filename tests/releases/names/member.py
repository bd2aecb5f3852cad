"""A member of the team, signed in, with one finished task. They use routes alone."""

import json

from downloads.demo.standin import FakeChannel, FakeVideo
from downloads.models import DownloadTask
from tests.helpers import work_off

# It fits on one page of comments. Its oldest thread is the uploader's.
VIDEO = FakeVideo("releasedOne", 20, texts=["one", "two"], replies=lambda n: n % 2, pinned=True)
OTHER_VIDEO = FakeVideo("releasedTwo", 3, newest=VIDEO.newest.replace(year=2024))
LINK, OTHER_LINK, CHANNEL = "youtu.be/releasedOne", "youtu.be/releasedTwo", "@released"


class Member:
    def __init__(self, api, browser):
        api.add(FakeChannel(videos=[VIDEO, OTHER_VIDEO], handle="released"))
        self.browser = browser
        self.page = self.finish("/", links=LINK, format="jsonl")
        self.task = DownloadTask.objects.get()

    def text(self, path, **parameters):
        response = self.browser.get(path, parameters)
        assert response.status_code == 200, path
        return response.text

    def post(self, path, **fields):
        """Return the address that the form leads to."""
        response = self.browser.post(path, fields)
        assert response.status_code == 302, path
        return response.url

    def finish(self, path, **fields):
        """Post a form that queues a task or a batch. Return its page once it is done."""
        page = self.post(path, **fields)
        work_off()
        return page

    def file(self, page):
        response = self.browser.get(f"{page}file/")
        assert response.status_code == 200, page
        return response.getvalue()

    def rows(self, page):
        return [json.loads(line) for line in self.file(page).splitlines()]

    def ids(self, page):
        return [row["comment_id"] for row in self.rows(page)]
