"""Uses an installed `threadsheet` command from the current folder. `.ci/check-wheel` runs it."""

import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.request import Request, urlopen

from python_calamine import CalamineWorkbook

ENV = os.environ | {
    "DATA_DIR": str(Path("data").resolve()),
    "YOUTUBE_API_URL": "http://127.0.0.1:0",
}


def get(url, **headers):
    with urlopen(Request(url, headers=headers), timeout=30) as response:
        return response.read().decode()


def check_export(command):
    subprocess.run(
        [command, "export", "--demo", "-o", "out.xlsx", "demoSmall01"], env=ENV, check=True
    )
    rows = CalamineWorkbook.from_path("out.xlsx").get_sheet_by_name("Comments").to_python()
    assert rows[0][0] == "comment_id"
    assert len(rows) > 100


def check_without_extras(command):
    arguments = [command, "export", "--demo", "-o", "out.parquet", "demoSmall01"]
    refused = subprocess.run(arguments, env=ENV, capture_output=True, text=True)
    assert (refused.returncode, "pip install pyarrow" in refused.stderr) == (2, True)
    code = "import threadsheet as t; print(len(list(t.comments('demoSmall01', demo=True))))"
    python = Path(command).with_name("python")
    assert subprocess.check_output([python, "-c", code], env=ENV).strip() == b"395"


def check_site(address):
    page = get(address)
    assert "Enter the demo" in page
    assert "进入演示" in get(address, **{"Accept-Language": "zh-CN"})
    assets = re.findall(
        r'"/(static/[^"]+)"', page + get(f"{address}admin/login/") + get(f"{address}api/v1/docs")
    )
    assert len(assets) > 5
    assert all(get(address + asset) for asset in assets)


def check_serve(command):
    arguments = [command, "serve", "--demo", "--port", "0"]
    with subprocess.Popen(arguments, env=ENV, stdout=subprocess.PIPE, text=True) as server:
        try:
            check_site(next(line.split()[1] for line in server.stdout if "Address:" in line))
        finally:
            server.terminate()
    assert server.returncode == 0


if __name__ == "__main__":
    check_export(sys.argv[1])
    check_without_extras(sys.argv[1])
    check_serve(sys.argv[1])
    print("The installed command exports and serves.")
