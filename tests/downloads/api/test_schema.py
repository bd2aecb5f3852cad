"""schemathesis sends what the schema allows and what it forbids, and checks each answer."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from downloads import queue
from downloads.links import Kind, Link
from tests.downloads.refreshing.steps import refreshed
from tests.helpers import add_video, all_batches, exported, work_off

# The schema cannot say which texts are links or queries, so some that it allows are refused.
LEFT_OUT = "positive_data_acceptance"


@pytest.mark.slow
def test_every_answer_is_as_the_schema_says(api, script, owner, live_server, settings, tmp_path):
    settings.API_REQUESTS_PER_MINUTE = 10**6
    video = add_video(api)
    tasks = [exported(owner, video), refreshed(owner, video, pseudonyms_of=owner.pk)]
    watch = queue.add_watch(owner, [Link(Kind.VIDEO, video.id)]).watch
    work_off()
    ids = [*(f"task-{each.pk}" for each in tasks), f"batch-{watch.task_id}"]
    (tmp_path / "schemathesis.toml").write_text(f"""
        headers = {{ Authorization = "Bearer {script.token}" }}
        [dictionaries.downloads]
        values = {json.dumps(ids)}
        [dictionaries.watches]
        values = [{watch.pk}]
        [dictionaries.links]
        values = ["{video.id}", "@handle"]
        [parameters]
        "path.id" = {{ dictionary = "downloads", probability = 0.9 }}
        "path.number" = {{ dictionary = "watches", probability = 0.9 }}
        "body.links[*]" = {{ dictionary = "links", probability = 0.8 }}
    """)
    program = Path(sys.executable).with_name("schemathesis")
    command = [
        program,
        "run",
        f"{live_server.url}/api/v1/openapi.json",
        "--exclude-checks",
        LEFT_OUT,
    ]
    command += [
        "--seed=1",
        "--max-examples=25",
        "--phases=fuzzing",
        "--generation-database=none",
    ]
    # Deleting comes last, or the other operations would have nothing to work on.
    for methods in ("--exclude-method=DELETE", "--include-method=DELETE"):
        result = subprocess.run([*command, methods], cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
    assert all_batches().exclude(pk=watch.task_id).exists(), "no request got past the checks"
