"""Uses the installed `threadsheet` on Windows, as a person would. It needs no other package.

python checks.py [NAME…]
"""

import csv
import ctypes
import io
import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
import winreg
from contextlib import ExitStack, closing, contextmanager, suppress
from http.cookiejar import CookieJar
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import openpyxl
import psutil

from downloads.demo.standin import FakeVideo

# The checkout comes last, so that only the tests' own code is taken from it.
sys.path.append(str(Path(__file__).resolve().parents[2]))
from tests.standin import Fault, StandIn

COMMAND = Path(sys.executable).with_name("threadsheet.exe")
KEY, PASSWORD, PATIENCE = "key-for-windows", "a long password", 180
INTERNET_SETTINGS = r"Software\Microsoft\Windows\CurrentVersion\Internet Settings"
CHECKS = {}


def check(function):
    CHECKS[function.__name__] = function
    return function


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "still not so"
        time.sleep(0.2)
    return value


class Computer:
    """A person's folders, with Chinese names, and the stand-in API."""

    def __init__(self, folder, api):
        self.api, self.folder = api, folder / "我的 文档"
        self.folder.mkdir()
        self.data = folder / "应用 数据" / "threadsheet"
        self.environment = os.environ | {
            "LOCALAPPDATA": str(self.data.parent),
            "YOUTUBE_API_URL": api.url,
            "PYTHONIOENCODING": "utf-8",
        }

    def add_video(self, threads, id="testVideo01", **options):
        self.api.add(video := FakeVideo(id, threads, **options))
        return [each.id for thread in video.truth() for each in (thread.comment, *thread.replies)]

    def set_key(self, *more):
        """As Notepad saves it."""
        lines = [f"YOUTUBE_API_KEY={KEY}", *more]
        (self.folder / ".env").write_text("\n".join(lines), encoding="utf-8-sig")

    def run(self, *arguments, status=0):
        done = subprocess.run(
            [COMMAND, *arguments], env=self.environment, cwd=self.folder, capture_output=True
        )
        assert done.returncode == status, (done.returncode, done.stderr.decode())
        return done

    @contextmanager
    def running(self, *arguments):
        command = Running(self, arguments)
        try:
            yield command
        except BaseException:
            print(command.output)
            raise
        finally:
            for process in command.family():
                with suppress(psutil.Error):
                    process.kill()

    def tasks(self, columns):
        with closing(sqlite3.connect(self.data / "threadsheet.sqlite3", timeout=20)) as database:
            return database.execute(f"SELECT {columns} FROM downloads_downloadtask").fetchall()

    def wait_for_stall(self):
        wait_until(lambda: self.api.count("commentThreads") > 2)


class Running:
    def __init__(self, computer, arguments):
        self.log = computer.folder / f"{time.monotonic_ns()}.log"
        with self.log.open("wb") as log:
            self.process = psutil.Popen(
                [COMMAND, *arguments],
                env=computer.environment,
                cwd=computer.folder,
                stdout=log,
                stderr=log,
            )
        self._known = {self.process}

    @property
    def output(self):
        return self.log.read_text("utf-8")

    @property
    def address(self):
        return wait_until(lambda: re.search(r"Address: +(\S+)", self.output))[1]

    def family(self):
        for process in list(self._known):
            with suppress(psutil.Error):
                self._known.update(process.children(recursive=True))
        self._known = set(filter(psutil.Process.is_running, self._known))
        return self._known

    def press_ctrl_c(self, status=0):
        """It goes to every process of the console, as the key does."""
        self.family()
        os.kill(0, signal.CTRL_C_EVENT)
        assert self.process.wait(30) == status
        assert "Traceback" not in self.output
        wait_until(lambda: not self.family())


class Browser:
    def __init__(self, address):
        self.address = address
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))

    def open(self, path, form=None):
        with self.opener.open(self.address + path, form, PATIENCE) as response:
            self.last = response
            return response.read()

    def text(self, path):
        with suppress(ConnectionError):  # One server is making way for the next.
            return self.open(path).decode()
        return ""

    def submit(self, path, action=None, **fields):
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', self.text(path))[1]
        form = urlencode(fields | {"csrfmiddlewaretoken": token}).encode()
        return self.open(action or path, form).decode()


def ids_in_workbook(content):
    sheet = openpyxl.load_workbook(io.BytesIO(content))["Comments"]
    return [row[0] for row in sheet.iter_rows(min_row=2, values_only=True)]


@check
def exports(computer):
    computer.set_key()
    ids = computer.add_video(120, title='Aux. 线: "好"吗?', texts=["第一行\n第二行 🎉"])
    computer.run("export", "testVideo01")
    book = computer.folder / "Aux_ 线 好 吗 [testVideo01].xlsx"
    assert ids_in_workbook(book.read_bytes()) == ids
    assert (computer.data / "threadsheet.sqlite3").exists()

    with book.open("rb"):
        refusal = computer.run("export", "-o", book.name, "testVideo01", status=2).stderr
    assert b"If Excel has it open" in refusal

    piped = computer.run(
        "export", "-o", "-", "--format", "jsonl", "--time-zone", "Asia/Shanghai", "testVideo01"
    ).stdout
    rows = [json.loads(line) for line in piped.split(b"\n")[:-1]]
    assert b"\r" not in piped
    assert (rows[0]["text"], rows[0]["published_at"][-6:]) == ("第一行\n第二行 🎉", "+08:00")

    computer.run("export", "-o", "评论.csv", "testVideo01")
    with (computer.folder / "评论.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["comment_id"] for row in csv.DictReader(file)] == ids

    call = "threadsheet.comments('testVideo01', search='第二行')"
    code = f"import threadsheet; print(*(each['comment_id'] for each in {call}))"
    here = {"env": computer.environment, "cwd": computer.folder}
    found = subprocess.check_output([sys.executable, "-c", code], **here).decode().split()
    assert found == [each for each in ids if "." not in each]


@check
def goes_from_the_demo_to_a_real_workbook(computer):
    ids = computer.add_video(300)
    with computer.running("start", "--port", "0") as server:
        browser = Browser(server.address)
        assert "Set-up code" in browser.text("setup/")
        link = wait_until(lambda: re.search(r"Open: +(\S+)", server.output))[1]
        assert "Enter the demo" in browser.text(link.removeprefix(browser.address))
        taken = computer.run("serve", "--demo", "--port", browser.address[17:-1], status=2)
        assert b"is taken" in taken.stderr
        assert "does not know this key" in browser.submit("setup/", key="wrong")
        browser.submit("setup/", key=KEY)
        browser.submit("setup/account/", username="小雨", password1=PASSWORD, password2=PASSWORD)
        wait_until(lambda: "come from YouTube" in browser.text("setup/opening/"))

        browser.submit("", links="youtu.be/testVideo01", format="xlsx", order="time")
        wait_until(lambda: computer.tasks("status") == [("SUCCESS",)])
        assert ids_in_workbook(browser.open("tasks/1/file/")) == ids
        assert "spreadsheetml" in browser.last.headers["Content-Type"]

        computer.run("backup", "备份.zip")
        assert b"is running" in computer.run("restore", "--replace", "备份.zip", status=2).stderr
        [stored] = (computer.data / "files/exports").iterdir()
        with stored.open("rb"):  # As a slow download holds it.
            browser.submit("tasks/1/delete/")
            computer.run("cleanup_files")
            assert (computer.tasks("id"), stored.exists()) == ([], True)
        computer.run("cleanup_files")
        assert not stored.exists()
        server.press_ctrl_c()
    assert KEY not in server.output

    computer.run("restore", "--replace", "备份.zip")
    assert ids_in_workbook(stored.read_bytes()) == ids


@check
def ctrl_c_hands_tasks_back(computer):
    computer.set_key()
    ids = computer.add_video(500)
    computer.api.inject(Fault.STALL, "commentThreads", after=2, times=2)
    with computer.running("export", "-o", "out.xlsx", "testVideo01") as export:
        computer.wait_for_stall()
        export.press_ctrl_c(status=1)
    assert computer.tasks("status, lease_until, failures") == [("WAITING", None, 0)]

    with computer.running("serve", "--port", "0") as server:
        wait_until(lambda: computer.api.count("commentThreads") > 3)
        server.press_ctrl_c()
    assert computer.tasks("status, lease_until, failures") == [("WAITING", None, 0)]

    computer.run("export", "-o", "out.xlsx", "testVideo01")
    assert ids_in_workbook((computer.folder / "out.xlsx").read_bytes()) == ids


@check
def replaces_a_hung_cluster_and_leaves_no_orphans(computer):
    computer.set_key("QUEUE_LEASE_SECONDS=10")
    for id in ("testVideo01", "testVideo02"):
        computer.add_video(10, id)
    computer.run("export", "--no-wait", "testVideo01")
    with computer.running("worker") as worker:
        wait_until(lambda: computer.tasks("status") == [("SUCCESS",)])
        time.sleep(6)  # Until it has been seen to tick, a cluster is given a minute to start.
        leader = max(worker.family(), key=lambda each: len(each.children()))
        supervisor, cluster = leader.parent(), [leader, *leader.children()]
        for process in cluster:
            process.suspend()
        wait_until(lambda: not any(each.is_running() for each in cluster))

        computer.run("export", "--no-wait", "testVideo02")
        wait_until(lambda: computer.tasks("status") == [("SUCCESS",)] * 2)
        worker.family()
        supervisor.kill()
        wait_until(lambda: not worker.family())


@contextmanager
def system_proxy(server, bypassed=""):
    """Switch the account's proxy on, and then put its settings back."""
    values = {
        "ProxyEnable": (1, winreg.REG_DWORD),
        "ProxyServer": (server, winreg.REG_SZ),
        "ProxyOverride": (bypassed, winreg.REG_SZ),
    }
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, INTERNET_SETTINGS) as key, ExitStack() as undo:
        for name, (value, kind) in values.items():
            try:
                old_value, old_kind = winreg.QueryValueEx(key, name)
                undo.callback(winreg.SetValueEx, key, name, 0, old_kind, old_value)
            except FileNotFoundError:
                undo.callback(winreg.DeleteValue, key, name)
            winreg.SetValueEx(key, name, 0, kind, value)
        yield


@check
def follows_the_systems_proxy(computer):
    computer.set_key()
    computer.add_video(10)
    computer.environment.pop("HTTPS_PROXY", None)
    # This is loopback too, in a spelling that the client does not keep from proxies.
    computer.environment["YOUTUBE_API_URL"] = computer.api.url.replace("127.0.0.1", "127.1")
    export = ("export", "--refresh", "-o", "-", "--format", "csv", "testVideo01")

    with StandIn([FakeVideo("testVideo01", 10)]) as proxy:  # It answers in the API's place.
        address = f"127.0.0.1:{proxy.port}"
        with system_proxy(address):
            computer.run(*export)
        assert (computer.api.count(), (proxied := proxy.count()) > 0) == (0, True)

        with system_proxy(address, bypassed="localhost;127.*"):
            computer.run(*export)
        with system_proxy(address):
            computer.set_key("HTTPS_PROXY=direct")
            computer.run(*export)
        assert (computer.api.count(), proxy.count()) == (2 * proxied, proxied)

    computer.set_key()
    with system_proxy(f"socks={address}"):
        refusal = computer.run(*export, status=1).stderr.decode()
    assert f"through the system's proxy (socks5h://{address})" in refusal


def run_check(name):
    signal.signal(signal.SIGINT, lambda *_: None)
    ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder, StandIn(key=KEY) as api:
        CHECKS[name](Computer(Path(folder), api))


def main(names):
    """Each check has a console of its own, so that its Ctrl-C reaches nothing else."""
    failed = False
    for name in names or CHECKS:
        began = time.monotonic()
        done = subprocess.run(
            [sys.executable, "-X", "utf8", __file__, "--here", name],
            creationflags=subprocess.CREATE_NO_WINDOW,
            capture_output=True,
        )
        failed |= bool(done.returncode)
        verdict = "FAILED" if done.returncode else "ok"
        print(f"{verdict:7}{name} ({time.monotonic() - began:.0f} s)", flush=True)
        sys.stdout.buffer.write(done.stdout + done.stderr)
    return int(failed)


if __name__ == "__main__":
    sys.exit(run_check(sys.argv[2]) if sys.argv[1:2] == ["--here"] else main(sys.argv[1:]))
