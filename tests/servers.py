"""Private database, Redis and proxy servers on free loopback ports, for tests and benchmarks."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path


def find_program(name):
    return shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")


def missing():
    """What would have to be installed before both servers can be used."""
    mysql = [os.environ["TEST_MYSQLD"]] if "TEST_MYSQLD" in os.environ else MARIADB_PROGRAMS
    programs = [name for name in [*mysql, "redis-server"] if not find_program(name)]
    return programs + ([] if find_spec("MySQLdb") else ["mysqlclient"])


MARIADB_PROGRAMS = ["mariadbd", "mariadb-install-db"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    """A context manager. In between, `stop()` and `start()` keep its port and its data."""

    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="threadsheet-server-"))
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exc_info):
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self.folder)

    def start(self):
        log = self.folder / "log"
        with log.open("a") as output:
            self.process = subprocess.Popen(self.command(), stdout=output, stderr=output)
        deadline = time.monotonic() + 120
        while not self.answers():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise RuntimeError(f"{type(self).__name__} did not start:\n{log.read_text()}")
            time.sleep(0.05)

    def stop(self):
        self.process.terminate()
        self.process.wait()


class Redis(Server):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}"

    def command(self):
        place = ["--bind", "127.0.0.1", "--port", str(self.port), "--dir", str(self.folder)]
        return [find_program("redis-server"), *place, "--save", ""]

    def answers(self):
        import redis

        try:
            return redis.Redis.from_url(self.url).ping()
        except redis.RedisError:
            return False


class MySQL(Server):
    """MariaDB, or MySQL itself if TEST_MYSQLD names its `mysqld`. It has one empty database."""

    def __init__(self):
        super().__init__()
        self.mysqld = os.environ.get("TEST_MYSQLD")
        self.place = [
            "--no-defaults",
            f"--datadir={self.folder}/data",
            f"--tmpdir={self.folder}",  # A starting server deletes any temporary tables it finds.
            f"--user={getpass.getuser()}",
        ]
        if self.mysqld:
            install = [self.mysqld, *self.place, "--initialize-insecure"]
        else:
            program = find_program("mariadb-install-db")
            install = [program, *self.place, "--auth-root-authentication-method=normal"]
        subprocess.run(install, check=True, capture_output=True)

    @property
    def url(self):
        return f"mysql://root@127.0.0.1:{self.port}/threadsheet"

    def command(self):
        return [
            self.mysqld or find_program("mariadbd"),
            *self.place,
            "--bind-address=127.0.0.1",
            f"--port={self.port}",
            f"--socket={self.folder}/socket",
            "--max-connections=500",
            "--innodb-buffer-pool-size=256M",  # As the manual advises.
            *(["--mysqlx=OFF", "--skip-log-bin"] if self.mysqld else []),
        ]

    def answers(self):
        import MySQLdb

        try:
            with MySQLdb.connect(host="127.0.0.1", port=self.port, user="root") as connection:
                connection.query("CREATE DATABASE IF NOT EXISTS threadsheet CHARACTER SET utf8mb4")
        except MySQLdb.OperationalError:
            return False
        return True


class ProxyServer(Server):
    """It wants the name `ann` and its password."""

    def __init__(self, password="hunter2"):
        super().__init__()
        self.password = password
        self.address = f"127.0.0.1:{self.port}"

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Microsocks(ProxyServer):
    program = "microsocks"

    def command(self):
        place = ["-i", "127.0.0.1", "-p", str(self.port)]
        return [self.program, *place, "-u", "ann", "-P", self.password]


class Tinyproxy(ProxyServer):
    program = "tinyproxy"

    def command(self):
        settings = self.folder / "tinyproxy.conf"
        settings.write_text(f"Listen 127.0.0.1\nPort {self.port}\nBasicAuth ann {self.password}\n")
        return [self.program, "-d", "-c", settings]
