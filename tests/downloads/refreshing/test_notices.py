"""Mails, through a real SMTP server."""

import re
from datetime import timedelta

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.db.models import F
from django.test import Client

from downloads.demo.standin import FakeVideo
from downloads.models import Notice, Status, Subscription, Watch
from downloads.notices.sending import send_notices
from project import environment
from project.models import AddressCheck, Preferences
from tests.downloads.comments.pages import shown, visit
from tests.downloads.queue.batches import submit_batch
from tests.downloads.refreshing.conftest import EVERYTHING
from tests.downloads.refreshing.steps import (
    CHANNEL,
    add_channel,
    checked,
    thread_id,
    tick,
    watching,
)
from tests.helpers import add_video, exported, reloaded, run_jobs, submit, work_off


@pytest.fixture
def slowly(travel):
    def run(work):
        travel(minutes=3)
        work_off()
        return reloaded(work)

    return run


def delivered(smtp):
    send_notices()
    mails, smtp.mails = smtp.mails, []
    return mails


def paths_in(mail):
    return re.findall(r"http://testserver(\S+)", mail.get_content())


def age_notices(**span):
    earlier = {name: F(name) - timedelta(**span) for name in ("created_at", "not_before")}
    Notice.objects.update(**earlier)


def test_only_a_long_download_is_mailed_and_only_to_who_chose_it(
    smtp, subscribe, slowly, owner, friend, video
):
    subscribe(owner), subscribe(friend, {"digests": "on"})
    exported(owner, video)
    submit(friend, video)
    task = slowly(submit(owner, video))
    [mail] = delivered(smtp)
    assert (mail["To"], mail["Subject"]) == (
        "owner@example.org",
        f"Your download is ready: youtube.com/watch?v={video.id}",
    )
    assert f"{video.comment_count} comments" in mail.get_content()
    assert paths_in(mail)[0] == task.get_absolute_url()
    assert delivered(smtp) == []


def test_a_batch_is_one_mail_and_its_name_stays_text(api, smtp, subscribe, slowly, owner):
    subscribe(owner), add_channel(api)
    slowly(submit_batch(owner, [CHANNEL], label="Q&A <1> 问答"))
    assert [each["Subject"] for each in delivered(smtp)] == ["Your download is ready: Q&A <1> 问答"]


def test_a_failure_is_mailed_in_the_persons_language(api, smtp, subscribe, slowly, owner):
    subscribe(owner)
    Preferences.objects.create(user=owner, language="zh-hans")
    slowly(submit(owner, add_video(api, comments_off=True)))
    [mail] = delivered(smtp)
    assert "你的下载失败了" in mail["Subject"]
    assert not re.search("[A-Za-z]{3}", re.sub(r"http\S+", "", mail.get_content()))


def test_a_digest_has_counts_and_a_link_but_no_text(api, smtp, subscribe, owner):
    client, videos = subscribe(owner), add_channel(api)
    watch = watching(owner)
    assert delivered(smtp) == [], "a first copy is no news"
    new = videos[0].post("secret words")
    videos[1].edit(edited := thread_id(videos[1], 0), "more secret words"), videos[1].post("secret")
    checked(watch), checked(watch)
    [mail] = delivered(smtp)
    assert re.findall(r"comments: (\w+)", mail.get_content()) == ["2", "1", "unknown"]
    assert "secret" not in mail.get_content()
    assert {new.id, edited} < set(shown(visit(client, paths_in(mail)[0])))


def test_a_digest_can_be_limited_to_a_query_or_turned_off(api, smtp, subscribe, owner):
    client, [video] = subscribe(owner), add_channel(api, 1)
    watch = watching(owner)
    choice = {"every": "day", "mails": "on", "mail_query": "抽奖 OR giveaway"}
    client.post(f"/watches/{watch.pk}/change/", choice)
    client.post(f"/watches/{watch.pk}/change/", choice | {"mail_query": '"not closed'})
    video.post("something else")
    checked(watch)
    assert delivered(smtp) == []
    wanted, _ = video.post("我要参加抽奖"), video.post("not this")
    checked(watch)
    [mail] = delivered(smtp)
    assert shown(visit(client, paths_in(mail)[0])) == [wanted.id]

    Watch.objects.update(mails=False)
    video.post("giveaway")
    checked(watch)
    assert delivered(smtp) == []


def test_its_link_turns_mails_off_without_signing_in(smtp, subscribe, slowly, owner, video):
    subscribe(owner)
    slowly(submit(owner, video))
    [mail] = delivered(smtp)
    off, stranger = paths_in(mail)[-1], Client(enforce_csrf_checks=True)
    assert mail["List-Unsubscribe"] == f"<http://testserver{off}>"
    assert "List-Unsubscribe-Post" not in mail, "one click needs https"
    slowly(submit(owner, video))
    assert stranger.post(off[:-3] + "/").status_code == 404
    assert stranger.get(off).status_code == 200
    assert Subscription.objects.get().downloads, "a scanner's visit changes nothing"
    assert "Your mails are off" in stranger.post(off).text
    assert (delivered(smtp), Notice.objects.count()) == ([], 0)


def test_one_click_has_its_https_address_on_one_line(api, smtp, subscribe, slowly, owner, settings):
    subscribe(owner), add_channel(api, 1)
    settings.SITE_URL = site = "https://comments.a-long-name.example.org"
    slowly(submit_batch(owner, [CHANNEL], label="问答" * 40))
    [mail] = delivered(smtp)
    off = mail.get_content().split()[-1]
    lines = smtp.last_bytes.partition(b"\r\n\r\n")[0].decode("ascii").split("\r\n")
    assert [line for line in lines if line.startswith("List-") or len(line) > 90] == [
        f"List-Unsubscribe: <{off}>",
        "List-Unsubscribe-Post: List-Unsubscribe=One-Click",
    ]
    assert mail["Subject"].endswith("问答" * 40)

    program = Client(enforce_csrf_checks=True)
    answer = program.post(off.removeprefix(site), {"List-Unsubscribe": "One-Click"}, secure=True)
    assert (answer.status_code, Subscription.objects.get().downloads) == (200, False)


def test_a_server_that_is_down_delays_nothing_and_is_tried_again(
    smtp, subscribe, slowly, owner, video
):
    subscribe(owner)
    smtp.stop()
    assert slowly(submit(owner, video)).status == Status.SUCCESS
    assert delivered(smtp) == []
    smtp.start()
    assert delivered(smtp) == [], "not at once"
    age_notices(minutes=2)
    assert len(delivered(smtp)) == 1


def test_a_dry_run_counts_the_mails_and_sends_none(smtp, subscribe, slowly, owner, video):
    subscribe(owner)
    slowly(submit(owner, video))
    assert (send_notices(dry_run=True), smtp.mails) == ({"mails": 1}, [])
    assert len(delivered(smtp)) == 1


def test_a_refused_address_holds_up_no_other_and_is_given_up(
    smtp, subscribe, slowly, owner, friend, video
):
    subscribe(owner), subscribe(friend)
    smtp.refused.add("owner@example.org")
    submit(owner, video)
    slowly(submit(friend, video))
    assert [each["To"] for each in delivered(smtp)] == ["friend@example.org"]
    assert Notice.objects.count() == 1
    age_notices(days=4)
    assert (delivered(smtp), Notice.objects.count()) == ([], 0)


def test_without_a_server_nothing_is_offered_or_kept(subscribe, slowly, owner, video, settings):
    client = subscribe(owner)
    assert "/accounts/mails/" in visit(client, "/accounts/")
    settings.EMAIL_URL = ""
    slowly(submit(owner, video))
    assert not Notice.objects.exists()
    assert "/accounts/mails/" not in visit(client, "/accounts/")
    assert client.get("/accounts/mails/").status_code == 404


def test_an_unconfirmed_address_is_asked_once_and_its_mails_wait(
    api, smtp, subscribe, slowly, owner
):
    client, _ = subscribe(owner), add_channel(api, 1)
    AddressCheck.objects.all().delete()  # As an earlier release left it.
    slowly(submit_batch(owner, [CHANNEL], label="Cheap pills"))
    for _ in range(2):
        assert delivered(smtp) == []
        age_notices(hours=2)
    assert "not confirmed" in visit(client, "/accounts/mails/")
    run_jobs("project.accounts.addresses.send_mail")
    [confirmation], smtp.mails = smtp.mails, []
    assert "pills" not in confirmation.as_string()

    client.post(paths_in(confirmation)[0])

    assert [each["Subject"] for each in delivered(smtp)] == ["Your download is ready: Cheap pills"]


def test_mails_go_to_no_address_but_the_accounts(smtp, slowly, owner, video, signed_in):
    signed_in(owner).post("/accounts/mails/", {"address": "stranger@example.org"} | EVERYTHING)
    slowly(submit(owner, video))
    assert (delivered(smtp), Notice.objects.count()) == ([], 0)


def test_the_sender_is_the_servers_account_unless_one_is_set(monkeypatch):
    server = environment.mail_server("smtp+tls://me%40example.org:p%2Fw@127.0.0.1:587")
    assert (server["EMAIL_HOST_PASSWORD"], server["EMAIL_USE_TLS"]) == ("p/w", True)
    assert (
        environment.sender("EMAIL_FROM", server["EMAIL_HOST_USER"], None)
        == "Threadsheet <me@example.org>"
    )
    monkeypatch.setenv("EMAIL_FROM", "no address")
    with pytest.raises(ImproperlyConfigured, match="EMAIL_FROM"):
        environment.sender("EMAIL_FROM", None, None)


def test_an_upload_that_takes_days_is_mailed_once(api, smtp, subscribe, owner, settings, travel):
    subscribe(owner)
    videos = add_channel(api, 1)
    watching(owner)
    videos.insert(0, FakeVideo("videoUpload", 5000, replies=lambda _: 0))
    api.add(videos[0])
    settings.DAILY_QUOTA = 50
    for _ in range(4):
        travel(days=1)
        tick()
    [mail] = delivered(smtp)
    assert "New comments: 5,000" in mail.get_content()
