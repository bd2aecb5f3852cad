import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from downloads.models import Watch
from project.server import shutdown
from tests.helpers import add_video

from .steps import VIDEO, queued_by_command


def pipe_in(monkeypatch, text):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))


def test_links_come_from_standard_input(api, owner, monkeypatch):
    pipe_in(monkeypatch, f"看这个 https://youtu.be/{VIDEO}\n")
    assert queued_by_command("--from", "-").video.youtube_id == VIDEO


def test_empty_or_closed_input_is_refused(api, owner, monkeypatch):
    pipe_in(monkeypatch, "")
    with pytest.raises(CommandError, match="empty_file"):
        queued_by_command("--from", "-")
    monkeypatch.setattr(sys, "stdin", None)
    with pytest.raises(CommandError, match="it is closed"):
        queued_by_command("--from", "-")


def test_a_file_named_like_standard_input_is_read(api, owner, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("-").write_text(f"youtu.be/{VIDEO}")
    assert queued_by_command("--from", "./-").video.youtube_id == VIDEO


@pytest.mark.slow
def test_the_flags_find_what_the_api_finds(api, script, tmp_path, monkeypatch, morning):
    monkeypatch.setattr(shutdown, "request_on_signals", lambda: None)
    video, out = add_video(api, 60), tmp_path / "out.jsonl"
    flags = ["--start=2025-05-30", "--least-likes=1", "--without-uploader", "--one-per-author"]
    call_command("export", VIDEO, "--user=owner", "-o", out, *flags, stdout=io.StringIO())
    written = {json.loads(line)["comment_id"] for line in out.read_bytes().splitlines()}
    asked = {"start": "2025-05-30", "least_likes": 1, "without_uploader": 1, "one_per_author": 1}
    address = script.submit(VIDEO)["comments_url"]
    assert written == {row["comment_id"] for row in script.items(address, **asked)}
    assert 0 < len(written) < video.comment_count


@pytest.mark.slow
def test_its_help_loads_nothing_that_is_slow_to_import():
    command = [sys.executable, "-X", "importtime", "manage.py", "export", "--help"]
    done = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, text=True)
    assert "--least-likes N" in done.stdout
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "downloads.terminal.export_arguments" in loaded
    assert not loaded & {"pydantic", "ninja", "openpyxl", "downloads.views"}


def test_a_watch_takes_the_scope_and_pseudonyms_as_through_the_api(owner, script):
    flags = ["--newest=5", "--since=2024-03-09", "--no-replies", "--newest-videos=3"]
    call_command("watch", "add", "@handle", "--user=owner", "--pseudonyms", *flags)
    scope = {"newest": 5, "since": "2024-03-09", "no_replies": True, "newest_videos": 3}
    script.expect(200, "post", "/watches", {"links": ["@handle"], "pseudonyms": True, **scope})
    assert Watch.objects.count() == 1
