"""The package in the places where people run it: a script, a terminal, a notebook, a project."""

import os
import pty
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest

import threadsheet
from downloads.models import DownloadTask, Snapshot, Status
from tests.faults.processes import Processes
from tests.helpers import add_video, true_ids, wait_until
from tests.notebook import run_example
from threadsheet import environment

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).parents[2]
COUNT = "import threadsheet; print(len(threadsheet.comments('demoSmall01', demo=True)))"


@pytest.fixture(autouse=True)
def _importable(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(CHECKOUT))


def python(code, folder):
    return subprocess.check_output([sys.executable, "-c", code], cwd=folder, text=True).strip()


def test_importing_it_loads_no_library(tmp_path):
    code = """if True:
        import sys
        before = set(sys.modules)
        import threadsheet
        loaded = {name.partition(".")[0] for name in set(sys.modules) - before}
        print(*(name for name in loaded - sys.stdlib_module_names if name[0] != "_"))
    """
    assert python(code, tmp_path) == "threadsheet"


def test_the_folders_own_modules_are_not_in_the_way(newcomer, tmp_path):
    (tmp_path / "downloads").mkdir()
    for name in ("project.py", "social.py", "django.py", "downloads/__init__.py"):
        (tmp_path / name).write_text("raise SystemExit('This is the wrong one.')")
    assert python(COUNT, tmp_path) == "395"


def test_in_another_django_project_it_keeps_to_its_own_database(newcomer, tmp_path, monkeypatch):
    start = [sys.executable, "-I", "-m", "django", "startproject", "project", tmp_path]
    subprocess.run(start, check=True)
    monkeypatch.setenv("DATABASE_URL", f"sqlite:///{(theirs := tmp_path / 'theirs.sqlite3')}")
    monkeypatch.setenv("YOUTUBE_API_KEY", "a-key")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), str(CHECKOUT)]))
    (tmp_path / "data/demo/threadsheet.sqlite3").replace(
        ours := tmp_path / "data/threadsheet.sqlite3"
    )
    code = """if True:
        import threadsheet
        try:
            threadsheet.comments("testVideo01")
        except threadsheet.Failed as error:
            print(error.code)
    """
    command = [sys.executable, "manage.py", "shell", "--no-imports", "-c", code]
    assert subprocess.check_output(command, cwd=tmp_path, text=True).strip() == "paused_network"
    with closing(sqlite3.connect(ours)) as database:
        assert database.execute(f"SELECT count(*) FROM {DownloadTask._meta.db_table}").fetchone()[0]
    assert not theirs.exists()


def test_installed_it_also_hides_that_projects_settings_file(tmp_path, monkeypatch):
    (tmp_path / "manage.py").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(environment, "ROOT", tmp_path / "site-packages")
    monkeypatch.delenv("DJANGO_SETTINGS_MODULE")
    assert "DATABASE_URL" not in environment.environment(), "ENV_FILE names Threadsheet's own."
    monkeypatch.delenv("ENV_FILE")
    for folder, kept in [(tmp_path, ""), (tmp_path / "new", str(tmp_path / "new"))]:
        monkeypatch.setenv("DATA_DIR", str(folder))
        found = environment.environment()
        assert [found[e] for e in ("DATABASE_URL", "SECRET_KEY", "DATA_DIR")] == ["", "", kept]


@pytest.mark.parametrize(
    ("how", "number"), [("send", signal.SIGINT), ("press", signal.SIGINT), ("send", signal.SIGKILL)]
)
def test_an_interrupt_stops_the_fetch_and_loses_nothing(local, api, tmp_path, how, number):
    video, api.latency = add_video(api, 3000, replies=lambda index: 0), 0.2
    with Processes(tmp_path) as processes:
        code = f"import threadsheet; threadsheet.comments({video.id!r})"
        script = processes.start_program([sys.executable, "-c", code], **os.environ)
        wait_until(Snapshot.objects.filter(row_count__gt=0).exists)
        getattr(script, how)(number)
        assert script.wait() == -number
        wait_until(lambda: not script.family())
    stopped = DownloadTask.objects.get()
    assert (stopped.status, stopped.lease_until) == (Status.WAITING, None)
    api.latency = 0
    assert [each["comment_id"] for each in local.comments(video.id)] == true_ids(video)
    assert DownloadTask.objects.count() == 1
    assert api.count() <= video.fewest_units() + 2, "Only requests in flight are sent again."


@pytest.mark.parametrize("front", ["package", "command"])
def test_a_terminal_shows_the_progress(local, api, tmp_path, front):
    video, api.latency = add_video(api, 1000, replies=lambda index: 0), 0.2
    arguments = {
        "package": ["-c", f"import threadsheet; threadsheet.comments({video.id!r})"],
        "command": [CHECKOUT / "manage.py", "export", "-o", "a.csv", video.id],
    }[front]
    ours, theirs = pty.openpty()
    with subprocess.Popen([sys.executable, *arguments], stderr=theirs, cwd=tmp_path):
        os.close(theirs)
        shown = b""
        with os.fdopen(ours, "rb", buffering=0) as terminal, suppress(OSError):
            while piece := terminal.read(1000):
                shown += piece
    assert b"Fetching" in shown
    assert b"of about 1,000 comments" in shown


def test_the_notebook_runs_in_a_real_kernel(newcomer, tmp_path):
    run_example(tmp_path)


def test_loops_over_one_result_nest_and_leave_no_file(local, api, tmp_path, monkeypatch):
    monkeypatch.setattr("threadsheet.results.BYTES_AT_ONCE", 1000)
    monkeypatch.setattr("tempfile.tempdir", str(folder := tmp_path / "temporary"))
    folder.mkdir()
    result = threadsheet.comments(add_video(api, 20, replies=lambda index: 0).id)
    assert sum(1 for _ in result for _ in result) == 400
    assert result.to_pandas().index.tolist() == list(range(20))
    assert not list(folder.iterdir())


def test_a_summary_compares_searches(local, api, owner):
    video = add_video(api, 3, texts=["a=b", "green", "blue"], replies=lambda index: 0)
    [line] = local.summary("videos", video.id, compare={"Colours": "green OR blue"}, user="owner")
    assert (line["Colours: n"], line["Colours: %"]) == (2, 66.7)
    assert DownloadTask.objects.get().user == owner
