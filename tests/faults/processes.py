"""Real `manage.py` commands, for tests, the soak run and benchmarks. Nothing here needs pytest."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

MANAGE = Path(__file__).resolve().parents[2] / "manage.py"


def this_installation():
    """The environment that gives a command this process's database, cache, files and API."""
    from django.conf import settings
    from django.db import connection

    name = connection.settings_dict["NAME"]
    server = settings.DATABASE_URL.rpartition("/")[0] if settings.DATABASE_URL else "sqlite://"
    shared = ("DATA_DIR", "REDIS_URL", "SECRET_KEY", "YOUTUBE_API_KEY", "YOUTUBE_API_URL")
    return {"DATABASE_URL": f"{server}/{name}"} | {key: getattr(settings, key) for key in shared}


class Processes:
    """Starts commands. As a context manager, it ends them and all they have started."""

    def __init__(self, folder, **environment):
        self.folder = Path(folder)
        self.environment = {
            "DJANGO_SETTINGS_MODULE": "project.settings",
            "ENV_FILE": os.devnull,
            "YOUTUBE_API_URL": "http://127.0.0.1:0",
            "PYTHONDONTWRITEBYTECODE": "",  # Or each spawned process would compile it all anew.
            **environment,
        }
        self.started = []

    def __enter__(self):
        return self

    def __exit__(self, *exc_info):
        for command in self.started:
            command.destroy()

    def start(self, *arguments, **environment):
        return self.start_program([sys.executable, MANAGE, *arguments], **environment)

    def start_program(self, arguments, **environment):
        changes = {name: str(value) for name, value in (self.environment | environment).items()}
        log = self.folder / f"command-{len(self.started)}.log"
        self.started.append(Command(arguments, os.environ | changes, log))
        return self.started[-1]

    def logs(self):
        return "\n".join(f"--- {command}\n{command.output}" for command in self.started)


class Command:
    """It leads a process group, as a shell's job does, and runs in the folder of its log."""

    def __init__(self, arguments, environment, log):
        self.log = log
        with log.open("w") as output:
            self._popen = subprocess.Popen(
                list(map(str, arguments)),
                env=environment,
                cwd=log.parent,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                process_group=0,
            )
        self.process = psutil.Process(self._popen.pid)
        self._known = {self.process}

    def __str__(self):
        return " ".join(self._popen.args)

    @property
    def output(self):
        return self.log.read_text()

    @property
    def is_running(self):
        return self._popen.poll() is None

    def wait(self, seconds=60):
        """Return its exit code."""
        return self._popen.wait(seconds)

    def family(self):
        """Its living processes, oldest first. Those seen once are still found as orphans."""
        self._known = set(filter(is_alive, self._known))
        covered = set()
        for process in sorted(self._known, key=_age):
            if process not in covered:
                with suppress(psutil.NoSuchProcess):
                    covered.update(process.children(recursive=True))
        self._known.update(filter(is_alive, covered))
        return sorted(self._known, key=_age)

    def services(self):
        """Its children, less the one that Python starts to clean up after killed processes."""
        children = self.process.children()
        return [each for each in children if "resource_tracker" not in " ".join(each.cmdline())]

    def send(self, number):
        """Signal the command's own process only."""
        self.family()
        send(self.process, number)

    def send_to_all(self, number):
        for process in self.family():
            send(process, number)

    def press(self, number):
        """Signal its process group, as a terminal does for Ctrl-C or Ctrl-Z."""
        self.family()
        os.killpg(self.process.pid, number)

    def destroy(self):
        self.send_to_all(signal.SIGSTOP)  # So that none forks a process that would be missed.
        while self.family():
            self.send_to_all(signal.SIGKILL)
            time.sleep(0.01)
        self.wait()


def send(process, number):
    with suppress(psutil.NoSuchProcess):
        process.send_signal(number)


def is_alive(process):
    status = _status(process)
    if status == psutil.STATUS_ZOMBIE:
        # That is its first thread's state. Its ports and locks are held until the last one ends.
        with suppress(psutil.NoSuchProcess):
            return process.num_threads() > 1
        return False
    return status != psutil.STATUS_DEAD


def is_frozen(process):
    return _status(process) == psutil.STATUS_STOPPED


def _status(process):
    with suppress(psutil.NoSuchProcess):
        if process.is_running():  # Also false if another process has got its id.
            return process.status()
    return psutil.STATUS_DEAD


def _age(process):
    return process.create_time(), process.pid
