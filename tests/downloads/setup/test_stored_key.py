"""The key in the database, and the admin's page that replaces it."""

import re

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission

from downloads import queue
from downloads.models import Status
from downloads.queue import Cause
from project import api_key
from project.api_key import Credentials
from project.models import StoredKey
from tests.downloads.queue.batches import links_to, make_videos, submit_batch
from tests.helpers import add_video, exported, ids_of, reloaded, true_ids, work_off
from tests.servers import free_port
from tests.standin import Fault

PAGE = "/admin/project/storedkey/"
PROXY = "http://ann:hunter2@127.0.0.1:7890"


@pytest.fixture
def admin_site(api, staff, signed_in, settings):
    settings.YOUTUBE_API_KEY = ""
    return signed_in(staff)


def cause():
    pause = queue.pause_on_everyone(queue.peek())
    return pause and pause.cause


def test_it_is_stored_encrypted_and_never_shown_or_logged(admin_site, api, caplog):
    pages = [
        admin_site.post(PAGE, {"key": f"{api.key}-mistyped"}),
        admin_site.post(PAGE, {"key": api.key, "proxy": PROXY}, follow=True),
        admin_site.get("/admin/admin/logentry/"),
    ]
    assert "does not know this key" in pages[0].text
    assert "It is stored." in pages[1].text
    assert api_key.current() == Credentials(api.key, PROXY)
    written = [
        *(page.text for page in pages),
        str(StoredKey.objects.values().get()),
        str(LogEntry.objects.values().get()),
        repr(api_key.current()),
        caplog.text,
    ]
    assert not any(secret in text for text in written for secret in (api.key, "hunter2"))


@pytest.mark.parametrize("old_key", ["", "an-old-key"])
def test_a_new_key_ends_the_pause_for_videos_and_batches(admin_site, api, owner, old_key):
    if old_key:
        api_key.store(Credentials(old_key))
    task = exported(owner, video := add_video(api))
    batch = submit_batch(owner, links_to(api, make_videos(2)))
    assert cause() == Cause.KEY
    assert "Change the key" in admin_site.get("/admin/downloads/downloadtask/").text

    admin_site.post(PAGE, {"key": api.key})
    work_off()

    assert (ids_of(task), reloaded(batch).status) == (true_ids(video), Status.SUCCESS)


@pytest.mark.usefixtures("morning")
def test_a_key_with_quota_ends_the_wait_for_quota_but_no_staff_pause(admin_site, api, owner):
    api_key.store(Credentials(api.key))
    api.inject(Fault.QUOTA_EXCEEDED)
    exported(owner, add_video(api))
    assert cause() == Cause.NO_QUOTA
    admin_site.post(PAGE, {"key": api.key})
    assert cause() is None

    queue.pause()
    admin_site.post(PAGE, {"key": api.key})
    assert cause() == Cause.STAFF


def test_a_refused_key_leaves_the_stored_one(admin_site, api):
    api_key.store(Credentials(api.key))
    admin_site.post(PAGE, {"key": "another"})
    assert api_key.current().key == api.key


def test_the_key_and_the_proxys_password_stay_where_they_are_left_alone(admin_site, api):
    api_key.store(Credentials(api.key, PROXY))
    shown = admin_site.get(PAGE).context["form"]["proxy"].value()
    admin_site.post(PAGE, {"key": "", "proxy": shown})
    assert (shown, api_key.current()) == ("http://127.0.0.1:7890", Credentials(api.key, PROXY))
    admin_site.post(PAGE, {"key": "", "proxy": ""})
    assert api_key.current() == Credentials(api.key)


def test_the_environments_key_wins_and_the_page_says_so(admin_site, api, settings, owner):
    assert "that key wins" not in admin_site.get(PAGE).text
    settings.YOUTUBE_API_KEY = "from-the-environment"
    exported(owner, add_video(api))

    page = admin_site.post(PAGE, {"key": api.key}, follow=True)

    assert "that key wins" in page.text
    assert (api_key.current().key, api_key.stored().key) == ("from-the-environment", api.key)
    assert cause() == Cause.KEY


def test_another_secret_key_pauses_fetching_and_asks_for_the_key_again(
    admin_site, api, settings, staff, signed_in
):
    api_key.store(Credentials(api.key))
    settings.SECRET_KEY = "another"
    task = exported(staff, add_video(api))
    assert (task.status, cause(), api.count()) == (Status.WAITING, Cause.KEY, 0)
    assert "cannot be read" in signed_in(staff).get(PAGE).text


def test_it_is_for_superusers_of_the_real_site_alone(admin_site, api, owner, signed_in, settings):
    owner.is_staff = True
    owner.save()
    owner.user_permissions.set(Permission.objects.all())
    assert PAGE in admin_site.get("/admin/").text
    assert PAGE not in signed_in(owner).get("/admin/").text
    assert signed_in(owner).post(PAGE, {"key": api.key}).status_code == 403
    settings.DEMO = True
    assert admin_site.post(PAGE, {"key": api.key}).status_code == 403
    assert (api_key.is_stored(), api.count()) == (False, 0)


def test_the_page_says_which_proxy_is_in_force(admin_site, api, far_away, settings):
    def told():
        return re.search(r'id="proxy-in-force">(.*?)</p>', admin_site.get(PAGE).text, re.DOTALL)[1]

    assert "No proxy" in told()
    settings.HTTPS_PROXY = "socks5h://127.0.0.1:1080:ann:hunter2"
    assert re.search(r"HTTPS_PROXY:\s+<strong>A proxy's address must begin", told())
    api_key.store(Credentials(api.key, PROXY))
    assert re.search(r"stored one:\s+<code>http://127.0.0.1:7890</code>", told())
    admin_site.post(PAGE, {"key": "", "proxy": "direct"})
    assert "No proxy" in told()
    assert admin_site.get(PAGE).context["form"]["proxy"].value() == "direct"


def test_the_console_names_the_proxy_that_failed(admin_site, api, far_away, owner):
    address = f"127.0.0.1:{free_port()}"
    api_key.store(Credentials(api.key, f"socks5h://ann:hunter2@{address}"))
    exported(owner, add_video(api))
    page = admin_site.get("/admin/downloads/downloadtask/").text
    assert f"through the stored proxy (socks5h://{address})" in page
    assert "hunter2" not in page
