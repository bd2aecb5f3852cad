"""A watch's weekday, and what its digest takes from mutes and saved searches."""

import re
from datetime import UTC, datetime, timedelta

from downloads.models import Mute, Watch
from downloads.search import sameness
from downloads.summaries import searches
from tests.downloads.commands import run
from tests.downloads.comments.pages import live_in, visit
from tests.downloads.refreshing.steps import add_channel, checked, thread_id, tick, watching
from tests.downloads.refreshing.test_notices import delivered, paths_in
from tests.helpers import reloaded

from .steps import PASTED, element, open_tab, text_of

SUNDAY_EVENING = datetime(2031, 3, 2, 20, tzinfo=UTC)  # It is Monday in Shanghai.


def test_a_weekly_watch_keeps_to_its_weekday_in_its_owners_zone(api, owner, travel, script):
    live_in(owner, "Asia/Shanghai")
    travel(SUNDAY_EVENING), add_channel(api, 1, 2)
    watch = watching(owner, every="week")
    assert watch.weekday == "monday"
    travel(days=2)
    assert checked(watch).next_check_at.date() == (SUNDAY_EVENING + timedelta(days=7)).date()
    changed = script.expect(200, "patch", f"/watches/{watch.pk}", {"weekday": "friday"})
    assert (changed["weekday"], changed["next_check_at"][:10]) == ("friday", "2031-03-06")
    travel(days=1), tick()
    assert reloaded(watch).checked_locally.strftime("%A") == "Wednesday"
    travel(days=1, minutes=1), tick()
    assert reloaded(watch).checked_locally.strftime("%A") == "Friday"


def test_the_command_takes_a_weekday(api):
    run("watch", "add", "--every=week", "--weekday=Sunday", "@watched")
    assert Watch.objects.get().weekday == "sunday"


def test_a_weekly_digest_links_to_its_weeks_report(api, smtp, subscribe, client, owner, travel):
    live_in(owner, "Asia/Shanghai")
    travel(SUNDAY_EVENING), subscribe(owner)
    [video] = add_channel(api, 1, 2)
    watch = watching(owner, every="week")
    video.post("Is it out yet?", at=SUNDAY_EVENING + timedelta(days=3))
    travel(days=7, minutes=1), tick()
    [mail] = delivered(smtp)
    client.force_login(owner, "django.contrib.auth.backends.ModelBackend")
    page = visit(client, paths_in(mail)[0])
    assert "2031-03-03 00:00 – 2031-03-09 23:59" in text_of(page, "report")
    assert "Is it out yet?" in text_of(page, "questions")
    assert paths_in(mail)[1].startswith(f"{watch.get_absolute_url()}?changes=any")


def test_a_digest_leaves_out_what_is_muted_and_says_how_much(api, smtp, subscribe, owner):
    subscribe(owner)
    [video] = add_channel(api, 1, 2)
    watch = watching(owner)
    Mute.objects.create(user=owner, key=sameness.key(sameness.bare(PASTED.lower())))
    video.post(PASTED), checked(watch)
    assert delivered(smtp) == []
    (
        video.post(PASTED),
        video.post(PASTED),
        video.post("Lovely"),
        video.remove(thread_id(video, 0)),
        checked(watch),
    )
    [mail] = delivered(smtp)
    assert re.findall(r"(New|Removed|Muted).*: (\w+)", mail.get_content()) == [
        ("New", "1"),
        ("Removed", "5"),
        ("Muted", "2"),
    ]


def test_a_digest_goes_by_a_saved_search_and_follows_its_changes(
    api, smtp, subscribe, client, owner
):
    subscribe(owner)
    [video] = add_channel(api, 1, 2)
    watch = watching(owner)
    searches.save(owner.pk, "Heat", "heat")
    form = element(visit(client, watch), "watch-settings").find("form")
    client.post(form.get("action"), dict(form.form_values()) | {"search": "Heat"})
    searches.save(owner.pk, "Heat", "heat OR hot")
    video.post("So hot"), video.post("Lovely"), checked(reloaded(watch))
    [mail] = delivered(smtp)
    assert "match: heat OR hot\nNew comments: 1" in mail.get_content().replace("\r", "")


def test_a_watchs_new_comments_show_what_is_unusual_in_them(api, client, owner):
    [video] = add_channel(api, 1, 60)
    watch = watching(owner)
    for number in range(4):
        video.post(f"Overheating {number}")
    news = visit(client, checked(watch))
    page = open_tab(
        client,
        watch,
        element(news, "to-overview").get("href").removeprefix(watch.get_absolute_url()),
    )
    assert text_of(page, "unusual").startswith("Unusually common here All overheating 4")
