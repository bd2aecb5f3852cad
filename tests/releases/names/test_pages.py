"""The addresses that people have bookmarked, with their parameters."""

import re

from django.contrib.auth.models import User
from django.test import Client

from downloads.demo.standin import FakeVideo
from downloads.models import Comment
from tests.helpers import run_one_slice
from tests.releases.names.member import CHANNEL, OTHER_LINK, VIDEO

PAGES = """
    /  /tasks/  /batches/  /time-zone/  /accounts/  /accounts/password/  /accounts/delete/
    {task}  {task}status/  {task}comments/  {task}summary/  {task}threads/{thread}/  {task}file/
    {batch}  {batch}file/
    /library/  /library/shared/  /library/most-liked/
    /people/  /people/{person}/  /people/{person}/likes/  /people/{person}/followers/
    /people/{person}/following/  /people/{person}/friends/
    /videos/{video}/  /videos/{video}/liked-by/
"""
PUBLIC_PAGES = "/accounts/login/  /accounts/sign-up/  /privacy/  /admin/login/"
STAFF_PAGES = """
    /admin/  /admin/auth/user/add/  /admin/django_q/schedule/
    /admin/downloads/downloadtask/  /admin/downloads/batch/
    /admin/social/follow/  /admin/social/like/  /admin/social/share/
"""


def failing(browser, paths):
    statuses = {path: browser.get(path).status_code for path in paths.split()}
    return {path: status for path, status in statuses.items() if status != 200}


def test_every_page_opens(member, friend, staff, signed_in, settings):
    settings.ALLOW_SIGNUP = True
    batch = member.finish("/", links=CHANNEL)
    assert re.fullmatch(r"/tasks/\d+/ /batches/\d+/", f"{member.page} {batch}")
    thread = Comment.objects.get(comment_id=VIDEO.thread(1).comment.id).pk
    pages = PAGES.format(
        task=member.page, batch=batch, thread=thread, person=friend.pk, video=VIDEO.id
    )
    assert failing(member.browser, pages) == {}
    assert failing(Client(), PUBLIC_PAGES) == {}
    assert failing(signed_in(staff), STAFF_PAGES) == {}


def test_healthz_names_its_three_parts(site, client):
    response = client.get("/healthz")
    assert response.status_code == 503
    assert response.json().items() >= {"database": "ok", "cache": "ok", "poller": "down"}.items()


def test_links_fills_the_link_box(member):
    assert OTHER_LINK not in member.text("/")
    assert OTHER_LINK in member.text("/", links=OTHER_LINK)


def test_q_finds_people(member):
    User.objects.create_user("ada.lovelace")
    assert "ada.lovelace" in member.text("/people/", q="love")
    assert "ada.lovelace" not in member.text("/people/", q="babbage")


def test_after_and_before_page_the_comments(member, api):
    api.add(video := FakeVideo("releasedBig", 90, replies=lambda n: 0))
    page = member.finish("/", links="youtu.be/releasedBig", format="jsonl")
    ids = [thread.comment.id for thread in video.truth()]

    def shown(**parameters):
        text = member.text(page, **parameters)
        return {place for place in (0, 79, 81) if ids[place] in text}

    assert (shown(), shown(before=ids[80]), shown(after=ids[80])) == ({0}, {79}, {81})


def test_page_pages_the_videos_of_a_batch(member, api):
    videos = [FakeVideo(f"released{n:03}", 0) for n in range(51)]
    api.add(*videos)
    batch = member.post("/", links=" ".join(f"youtu.be/{each.id}" for each in videos))
    run_one_slice()
    first, second = (set(re.findall(r"/tasks/\d+/", member.text(batch, page=n))) for n in (1, 2))
    assert second
    assert not first & second
