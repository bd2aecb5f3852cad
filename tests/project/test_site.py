"""Settings, first run and health, as an operator meets them."""

import os

import pytest
from django.contrib.auth import authenticate
from django.core import checks
from django.core.management import call_command

from downloads import jobs
from project import __version__
from project.environment import flag, origin
from project.server import first_run
from tests.faults.processes import Processes
from tests.helpers import wait_until

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("RETENTION_DAYS", "31"),
        ("QUEUE_CONCURRENCY", "0"),
        ("DAILY_QUOTA", "lots"),
        ("ALLOW_SIGNUP", "ture"),
        ("ENV_FILE", "missing.env"),
        ("ENV_FILE", "."),
        ("SITE_URL", "example.org"),
        ("DATABASE_URL", "postgres://someone:secret@127.0.0.1/db"),
        ("DATABASE_URL", "mysql://someone:secret/x@127.0.0.1/db"),
        ("DATABASE_URL", "mysql://someone:secret#x@127.0.0.1/db"),
        ("DATABASE_URL", "mysql://someone:secret[x@127.0.0.1/db"),
        ("REDIS_URL", "127.0.0.1:9"),
        ("SITE_URL", "https://example.org/threadsheet"),
        ("TRUSTED_PROXY", "127.0.0.0/8"),
        ("STORAGE_BACKEND", "nowhere.Storage"),
        ("EXPORT_FORMATS", "tsv=nowhere.write"),
        ("DATA_DIR", f"{os.devnull}/data"),
        ("YOUTUBE_API_KEY", ""),
        ("YOUTUBE_API_KEY", "“secret”"),
    ],
)
def test_a_bad_setting_gets_one_line_and_status_2(manage, name, value):
    result = manage("export", "youtu.be/testVideo01", **{name: value})
    [line] = result.stderr.splitlines()
    assert (result.returncode, name in line, "secret" in line) == (2, True, False)


def test_migrate_sets_everything_up_from_a_missing_folder(manage, tmp_path):
    assert manage("migrate").returncode == 0
    assert (tmp_path / "new/data/secret_key").stat().st_mode & 0o077 == 0
    script = (
        "from django.core.cache import cache; print(cache.add(1, 1), Schedule.objects.exists())"
    )
    assert manage("shell", "-c", script).stdout.split()[-2:] == ["True", "True"]


def test_settings_come_from_the_env_file_and_the_environment_wins(manage, tmp_path):
    (tmp_path / "env").write_text("\ufeffDAILY_QUOTA = '777' # a comment\r\nREUSE_MINUTES=5\r\n")
    script = "from django.conf import settings as s; print(s.DAILY_QUOTA, s.REUSE_MINUTES, s.DEBUG)"
    result = manage("shell", "-c", script, ENV_FILE=str(tmp_path / "env"), REUSE_MINUTES="9")
    assert result.stdout.split()[-3:] == ["777", "9", "False"]


def test_a_broken_line_in_the_env_file_is_not_repeated(manage, tmp_path):
    (tmp_path / "env").write_text("YOUTUBE_API_KEY: secret\n")
    said = manage("check", ENV_FILE=str(tmp_path / "env")).stderr
    assert ("line 1" in said, "secret" in said) == (True, False)


def test_the_sites_address_is_read_as_browsers_send_it(monkeypatch):
    monkeypatch.setenv("SITE_URL", "HTTPS://Comments.Example.org:443/")
    assert origin("SITE_URL") == "https://comments.example.org"


@pytest.mark.parametrize(
    ("value", "expected"), [("True", True), ("1", True), ("yes", True), ("OFF", False), ("", False)]
)
def test_a_flag_takes_the_usual_spellings(monkeypatch, value, expected):
    monkeypatch.setenv("ALLOW_SIGNUP", value)
    assert flag("ALLOW_SIGNUP") is expected


def test_the_version_is_the_products_own(manage):
    assert manage("--version").stdout.startswith(f"Threadsheet {__version__} ")


def test_the_demos_worker_fetches_from_the_stand_in(manage, tmp_path):
    assert manage("export", "--demo", "--no-wait", "demoSmall01").returncode == 0
    files = tmp_path / "new/data/demo/files"
    with Processes(tmp_path, DATA_DIR=tmp_path / "new/data", SECRET_KEY="") as processes:
        processes.start("worker", "--demo")
        assert wait_until(lambda: list(files.rglob("*.xlsx")))


def test_the_demo_needs_no_key_keeps_apart_and_invents_nothing(manage, tmp_path):
    result = manage("export", "--demo", "-o", "out.csv", "demoSmall01", YOUTUBE_API_KEY="")
    assert (result.returncode, "made-up" in result.stdout) == (0, True)
    assert [path.name for path in (tmp_path / "new/data").iterdir()] == ["demo"]
    result = manage("export", "--demo", "youtu.be/Ab3_dE-f9Hk")
    assert (result.returncode, "console.cloud.google.com" in result.stderr) == (2, True)


def test_the_first_staff_account_is_made_once(site, rf):
    password = first_run.create_first_account()
    assert authenticate(rf.get("/"), username="admin", password=password).is_superuser
    assert first_run.create_first_account() is None


def test_healthz_reports_database_cache_and_poller(site, client, travel, settings):
    jobs.poll()
    response = client.get("/healthz")
    assert response.status_code == 200
    assert response.json() == {"database": "ok", "cache": "ok", "poller": "ok"}

    travel(minutes=1)
    settings.CACHES = {
        "default": {
            "BACKEND": "django_redis.cache.RedisCache",
            "LOCATION": "unix:///dev/null/no-redis",
        }
    }
    response = client.get("/healthz")
    assert response.status_code == 503
    assert response.json() == {"database": "ok", "cache": "down", "poller": "down"}


def test_an_added_format_that_does_not_load_is_reported(settings):
    settings.EXPORT_FORMATS = {"tsv": "nowhere.write"}
    assert "downloads.E001" in [error.id for error in checks.run_checks()]


def test_the_migrations_match_the_models(site):
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)


@pytest.mark.parametrize(("flags", "is_loaded"), [([], False), (["--demo"], True)])
def test_only_the_demo_loads_the_stand_in(manage, flags, is_loaded):
    script = """
import sys
from django.core.management import get_commands, load_command_class
from downloads.links import gather_links
import downloads.jobs, project.urls, project.wsgi
for name, app in get_commands().items():
    if app in ("downloads", "project", "social"):
        load_command_class(app, name)
gather_links("youtu.be/demoSmall01")
print(any(".demo" in name for name in sys.modules))
"""
    result = manage("shell", "--no-imports", "-c", script, *flags)
    assert result.stdout.split() == [str(is_loaded)], result.stderr
