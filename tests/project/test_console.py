"""Commands as real processes: their encodings and their pipes."""

import json
import os
from functools import partial

import pytest

from tests.helpers import add_video, true_ids
from tests.standin import StandIn

pytestmark = pytest.mark.slow

TITLE = "Борщ 김치"
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


@pytest.fixture
def stand_in(settings):
    with StandIn(key=settings.YOUTUBE_API_KEY) as api:
        yield api


@pytest.fixture
def video(stand_in):
    return add_video(stand_in, title=TITLE)


@pytest.fixture
def export(manage, stand_in, video):
    return partial(manage, "export", video.id, YOUTUBE_API_URL=stand_in.url)


def test_a_title_that_the_console_cannot_show_is_escaped(export, tmp_path):
    result = export(PYTHONIOENCODING="cp1252")
    assert (result.returncode, result.stderr) == (0, "")
    assert r"to \u0411\u043e\u0440\u0449 \uae40\uce58 [testVideo01].xlsx" in result.stdout
    assert (tmp_path / f"{TITLE} [testVideo01].xlsx").exists()


def test_a_title_that_file_names_cannot_hold_is_left_out(export, tmp_path):
    assert export(**ASCII_LOCALE).returncode == 0
    assert (tmp_path / "[testVideo01].xlsx").exists()


def test_every_command_escapes_on_both_streams(manage):
    script = f"import sys; print({TITLE[0]!r}); print({TITLE[0]!r}, file=sys.stderr)"
    result = manage("shell", "--no-imports", "-c", script, PYTHONIOENCODING="cp1252")
    assert result.stdout == result.stderr == "\\u0411\n"


def test_a_pipe_gets_the_file_alone_whatever_the_consoles_encoding(export, video):
    result = export("-o", "-", "--format", "jsonl", text=False, PYTHONIOENCODING="utf-16")
    ids = [json.loads(line)["comment_id"] for line in result.stdout.splitlines()]
    assert (result.returncode, ids) == (0, true_ids(video))


def test_a_closed_pipe_gets_one_line_and_the_rerun_costs_nothing(export, stand_in):
    reader, writer = os.pipe()
    os.close(reader)
    result = export("-o", "-", "--format", "csv", stdout=writer)
    os.close(writer)
    [line] = result.stderr.splitlines()
    assert (result.returncode, "standard output: Broken pipe" in line) == (1, True)
    spent = stand_in.count()
    assert (export("-o", "-", "--format", "csv").returncode, stand_in.count()) == (0, spent)


def test_a_workbook_is_not_sent_to_a_terminal(export, stand_in):
    screen, terminal = os.openpty()
    result = export("-o", "-", stdout=terminal)
    os.close(terminal)
    os.close(screen)
    assert (result.returncode, "--format csv" in result.stderr, stand_in.count()) == (2, True, 0)
