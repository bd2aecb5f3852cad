"""The research package, read by the programs that it is for."""

import json
import re
import subprocess
import sys
from contextlib import chdir
from datetime import datetime, timedelta
from io import BytesIO
from zipfile import ZipFile

import lxml.html
import pytest
from django.core.files.base import ContentFile

from downloads.demo.standin import ChangingVideo
from downloads.formats import COLUMNS, VideoRow
from downloads.models import Snapshot
from downloads.models.conditions import Filters
from project import __version__
from tests.downloads.comments.pages import comment, stored_task, visit
from tests.downloads.files.steps import member, table
from tests.downloads.refreshing.steps import refreshed, thread_id
from tests.helpers import add_video, content_of, exported, program

HARD_TEXTS = [
    *("=1+1", "@ada", "-1", "fine;=1+1", "'quoted'", '"', 'a "b", c', "\\", "a\\", "#x"),
    *("NA", "null", "007", "1e5", "TRUE", "", " ", " padded\t", "\ufeffmark"),
    *("a\nb", "a\r\nb", "a\rb", "\n", "a\n\nb\n", "a\u2028b\x85c\x1a", "字😀", "x" * 10_000),
]


def record_of(work):
    return json.loads(member(work, "datapackage.json"))["threadsheet"]


def lines_for(language, work):
    return re.search(rf"```{language}\n(.*?)```", member(work, "README.md"), re.S)[1]


@pytest.fixture
def unpacked(tmp_path):
    def unpack(work):
        ZipFile(BytesIO(content_of(work))).extractall(tmp_path / "package")
        return tmp_path / "package"

    return unpack


@pytest.fixture
def hard(api, owner):
    """Its times lie on both sides of a change of the clocks."""

    def make(texts):
        newest = datetime.fromisoformat("2025-03-31T12:00Z")
        video = add_video(api, len(texts), texts=texts, newest=newest, replies=lambda index: 0)
        return video, exported(owner, video, format="zip", time_zone="Europe/Berlin")

    return make


@pytest.fixture(params=["hard", "batch", "empty", "changes"])
def any_package(request, api, owner, hard, batch_of, settings):
    settings.DERIVED_DATA = True
    if request.param == "hard":
        return hard([*HARD_TEXTS, "a\0b"])[1]
    if request.param == "batch":
        return batch_of(format="zip", language="zh-hans", pseudonyms_of=owner.pk)
    if request.param == "empty":
        return exported(owner, add_video(api), format="zip", filters=Filters(query="nowhere"))
    api.add(video := ChangingVideo("testVideo01", 5))
    exported(owner, video)
    video.remove(thread_id(video, 2))
    video.post()
    return refreshed(owner, video, changes=True, format="zip")


@pytest.mark.slow
def test_it_passes_frictionless_validate_and_loads_in_pandas(any_package, unpacked):
    folder = unpacked(any_package)
    names = {"README.md", "comments.csv", "datapackage.json", "reply_network.csv", "videos.csv"}
    names |= {"video_network.csv"} if any_package.is_batch else set()
    assert {each.name for each in folder.iterdir()} == names
    command = [sys.executable, "-m", "frictionless", "validate", "--json", "datapackage.json"]
    report = json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout)
    assert report["valid"], report
    assert report["tasks"][0]["stats"].get("rows", 0) == any_package.row_count
    with chdir(folder):
        exec(lines_for("python", any_package), loaded := {})
    assert len(loaded["comments"]) == any_package.row_count
    assert loaded["videos"]["row_count"].sum() == any_package.row_count


@pytest.mark.parametrize("zone", ["UTC", "Europe/Berlin", "Europe/London", "Asia/Kathmandu"])
def test_its_times_are_in_utc_or_in_the_format_that_it_declares(api, owner, zone):
    """Version 1 of Table Schema wants that, although `frictionless validate` lets it pass."""
    video = add_video(api, 2, replies=lambda index: 0)
    task = exported(owner, video, format="zip", time_zone=zone)
    read = {}
    for resource in json.loads(member(task, "datapackage.json"))["resources"]:
        for field in resource["schema"]["fields"]:
            if field["type"] == "datetime":
                text = table(task, resource["path"])[0][field["name"]]
                assert "format" in field or text.endswith("Z")
                pattern = field.get("format", "%Y-%m-%dT%H:%M:%S%z")
                read[resource["name"], field["name"]] = datetime.strptime(text, pattern)  # noqa: DTZ007
    assert read["comments", "published_at"] == video.thread(0).comment.published_at
    assert read["videos", "published_at"] == video.published_at


def test_it_says_what_a_view_is_and_whom_the_data_is_for(api, owner):
    task = exported(owner, add_video(api), format="zip")
    for name in ("README.md", "datapackage.json"):
        assert "as soon as play starts" in member(task, name)
    assert "forbid publishing it or passing it on" in member(task, "README.md")


def test_each_form_that_makes_a_file_says_whom_it_is_for(owner, signed_in):
    task, client = stored_task(owner, comment("a")), signed_in(owner)
    task.file.save("a.xlsx", ContentFile(""))
    for address, form in [("/", "submit"), (f"/tasks/{task.pk}/export/", "export-form")]:
        page = lxml.html.fromstring(visit(client, address))
        assert "forbid passing them on" in page.get_element_by_id(form).text_content()


def test_the_lines_for_pandas_load_it_exactly(hard, unpacked):
    video, task = hard(texts := [*HARD_TEXTS, "a\0b"])
    with chdir(unpacked(task)):
        exec(lines_for("python", task), loaded := {})
    comments, truth = loaded["comments"], [each.comment for each in video.truth()]
    assert list(comments.columns) == [*COLUMNS, "replying_to"]
    assert list(comments["text"]) == [row["text"] for row in table(task)] == texts
    assert list(comments["published_at"]) == [each.published_at for each in truth]
    assert list(comments["likes"]) == [each.likes for each in truth]
    assert list(comments["has_image"]) == [each.has_image for each in truth]
    assert list(loaded["videos"]["is_whole"]) == [True]


@pytest.mark.slow
def test_the_lines_for_r_load_it_exactly(hard, unpacked):
    video, task = hard(HARD_TEXTS)
    script = (
        lines_for("r", task)
        + """
        stopifnot(nrow(readr::problems(comments)) == 0, videos$is_whole, !comments$by_uploader)
        bytes <- sapply(comments$text, function(text) paste(charToRaw(text), collapse = ""))
        writeLines(paste(bytes, as.integer(comments$published_at), comments$likes))
    """
    )
    (folder := unpacked(task)).joinpath("load.R").write_text(script)
    lines = subprocess.check_output([program("Rscript"), "load.R"], cwd=folder, text=True)
    assert lines.splitlines() == [
        f"{each.text.encode().hex()} {each.published_at.timestamp():.0f} {each.likes}"
        for each, *_ in video.truth()
    ]


def test_it_says_what_was_asked_when_and_what_is_missing(batch_of, settings):
    settings.RETENTION_DAYS = 7  # The date is that of the terms, whatever this site keeps.
    batch = batch_of(format="zip", newest=20, filters=Filters(query="the"))
    record, readme = record_of(batch), member(batch, "README.md")
    request = record["request"]
    assert request["links"] == ["https://www.youtube.com/playlist?list=PLthreeVideos"]
    assert (request["newest"], request["filters"]) == (20, [{"query": "the"}])
    assert (record["version"], record["is_whole"]) == (__version__, True)
    assert [(each["video_id"], each["reason"]) for each in record["missing"]["videos"]] == [
        ("closedVideo", "comments_disabled")
    ]
    began, ended, due = (
        datetime.fromisoformat(record[name])
        for name in ("fetch_began_at", "fetch_ended_at", "delete_or_refresh_by")
    )
    assert began <= ended <= batch.finished_at
    assert abs(due - began - timedelta(days=30)) < timedelta(seconds=5)
    for words in (
        f"| Delete or refresh by | {due:%Y-%m-%d}",
        f"Threadsheet {__version__}",
        "only the newest 20 threads; text matches the",
        request["links"][0],
        "All that was asked for, and that YouTube gave, is here.",
        "- closedVideo Closed: Comments are turned off for this video.",
        *(f"| `{name}` |" for name in (*COLUMNS, "replying_to", *VideoRow._fields)),
    ):
        assert words in readme
    first, _, closed = table(batch, "videos.csv")
    assert (first["title"], first["views"], first["likes"]) == ("=First | *one*", "9300", "360")
    assert (first["is_whole"], closed["is_whole"], closed["row_count"]) == ("true", "false", "")


def test_replies_that_were_carried_over_bring_the_date_forward(api, owner):
    task = stored_task(owner, comment("a"), format="zip")
    read_at = task.snapshot.started_at - timedelta(days=10)
    Snapshot.objects.update(oldest_data_at=read_at)
    due = datetime.fromisoformat(record_of(task)["delete_or_refresh_by"])
    assert due == read_at.replace(microsecond=0) + timedelta(days=30)


def test_a_title_is_no_markup_in_the_readme(api, owner):
    video = add_video(api, title="<b>[a](b)</b> | `c`\n# d_e _f_ &amp;")
    heading = member(exported(owner, video, format="zip"), "README.md").splitlines()[0]
    assert heading == r"# \<b\>\[a\](b)\</b\> \| \`c\` # d_e \_f\_ \&amp;"


def test_the_readme_and_the_codebook_are_in_the_persons_language(api, owner):
    task = exported(owner, add_video(api), format="zip", language="zh-hans")
    assert "| `text` | string | 评论内容。 |" in member(task, "README.md")
    assert "评论内容。" in member(task, "datapackage.json")


ANSWERS = [
    # Its id, its author, its text, and what it answers.
    ("ann1", "@ann", "No mention", "top"),
    ("anna1", "@anna", "@ann yes", "ann1"),
    ("bob1", "@bob", "\u200b@anna no", "anna1"),
    ("ann2", "@ann", "\u200b\u200b@@Bob, well", "bob1"),
    ("ming1", "@小明", "@ann谢谢", "ann2"),
    ("min1", "@민수", "@小明我同意", "ming1"),
    ("old1", "Old Name", "@민수님 맞아요", "min1"),
    ("bob2", "@bob", "+Old Name right", "old1"),
    ("bob3", "@bob", "@host thanks", "top"),
    ("bob4", "@bob", "@annabel who?", ""),
    ("bob6", "@bob", "@小明同学-x3k 对", ""),
    ("bob5", "@bob", "@late not yet here", ""),
    ("late1", "@late", "As @ann said", "top"),
    ("late2", "@late", "@2:41 is the place", "top"),
    ("late3", "@late", "+1", "top"),
]


def conversation(*more):
    posts = [comment(id, text, author=author) for id, author, text, _ in ANSWERS]
    return [comment("top", "@ann look", author="@host"), *posts, *more]


def as_replies(thread):
    return [thread[0], *(each._replace(parent_id=thread[0].id) for each in thread[1:])]


def test_a_reply_answers_the_latest_comment_of_whom_it_first_mentions(owner):
    twins = [comment("twin", author="Old Name", channel="UCother"), comment("x", "@Old Name hi")]
    task = stored_task(owner, as_replies(conversation(*twins)), format="zip")
    expected = {id: answered for id, *_, answered in ANSWERS} | {"top": "", "twin": "top", "x": ""}
    assert {row["comment_id"]: row["replying_to"] for row in table(task)} == expected


@pytest.mark.parametrize("order", ["time", "likes"])
def test_a_filter_does_not_change_whom_a_reply_answers(owner, order):
    filters = Filters(query="谢谢 OR mention")
    task = stored_task(
        owner, as_replies(conversation()), format="zip", order=order, filters=filters
    )
    assert {row["comment_id"]: row["replying_to"] for row in table(task)} == {
        "ann1": "top",
        "ming1": "ann2",
    }


def test_with_pseudonyms_the_answers_stay_joined(owner):
    task = stored_task(owner, as_replies(conversation()), format="zip", pseudonyms_of=owner.pk)
    rows = table(task)
    real = dict(
        zip((row["comment_id"] for row in rows), ["top", *(a[0] for a in ANSWERS)], strict=True)
    )
    assert [real.get(row["replying_to"], "") for row in rows[1:]] == [each[-1] for each in ANSWERS]


def test_an_operators_own_zip_format_gets_the_rows_that_it_always_got(owner, settings):
    settings.EXPORT_FORMATS = settings.EXPORT_FORMATS | {"zip": "downloads.formats.jsonl.write"}
    assert tuple(json.loads(content_of(stored_task(owner, comment("a"), format="zip")))) == COLUMNS
