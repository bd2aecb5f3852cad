import html
import re
from io import BytesIO
from urllib.parse import unquote
from zipfile import ZipFile, is_zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from downloads import queue
from downloads.comments import listing
from downloads.comments.mentions import Names
from downloads.comments.pseudonyms import Pseudonyms
from downloads.demo.standin import ChangingVideo
from downloads.exports.names import download_name
from downloads.models.conditions import Filters
from social import services
from social.models import Audience
from tests.downloads.comments.pages import UPLOADER, all_shown, comment, shown, stored_task, visit
from tests.downloads.files.steps import made_by, table
from tests.downloads.formats.samples import seeded, texts
from tests.downloads.refreshing.steps import refreshed, thread_id
from tests.helpers import add_video, content_of, exported, reloaded, rows_of, submit, work_off

KEY = Pseudonyms(1)
SECRET = re.compile("real|真名", re.IGNORECASE)  # Every name and id below has one of these.


def thread(number):
    first = comment(f"UgxReal{number}", f"cats {number}", author="@RealAda", likes=number)
    replies = [
        comment(f"{first.id}.{place}", text, author=author)._replace(parent_id=first.id)
        for place, (author, text) in enumerate(
            [
                ("@真名", "\u200b@RealAda谢谢"),
                ("Some Real Name", "@@真名我同意"),
                ("@RealBob", "@Some Real Name dogs, as @realstranger said"),
                ("@RealBob", "youtube.com/watch?v=a&lc=UgxReal0.1 youtube.com/channel/UCreal"),
            ]
        )
    ]
    return [first, *replies]


def text_in(content):
    if not is_zipfile(BytesIO(content)):
        return content.decode()
    archive = ZipFile(BytesIO(content))
    return " ".join(archive.read(name).decode() for name in archive.namelist())


def leaks(text):
    text = re.sub(r'"\w{64}"', "", unquote(html.unescape(text)))  # A form's token is random.
    return [text[max(each.start() - 30, 0) : each.end() + 30] for each in SECRET.finditer(text)]


@pytest.fixture
def shared(owner, monkeypatch):
    monkeypatch.setattr(listing, "PER_PAGE", 2)
    monkeypatch.setattr(listing, "REPLIES_PER_PAGE", 1)

    def share(**conditions):
        threads = map(thread, range(3))
        conditions = {"format": "jsonl", "pseudonyms_of": owner.pk} | conditions
        task = stored_task(owner, *threads, channel="UCrealUploader", **conditions)
        services.share(task, Audience.EVERYONE)
        return task

    return share


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("@ann hi", "@{ann} hi"),
        ("\u200b@@ANN, hi @anna.", "\u200b@@{ann}, hi @{anna}."),
        ("@ann.lee-2 hi", "@{ann.lee-2} hi"),
        ("＠小明谢谢@ann님", "＠{小明}谢谢@{ann}님"),
        ("@小明-x3k hi", "@{小明-x3k} hi"),
        ("@陌生人你好，对", "@{陌生人你好}，对"),
        ("@Jose\u0301 Luis hi", "@{jose luis} hi"),
        ("+José Luis hi +José Luis", "+{jose luis} hi +José Luis"),
        ("thanks@bob @अनिल", "thanks@{bob} @{अनिल}"),
        ("youtube.com/@bob/videos", "youtube.com/@{bob}/videos"),
        ("@-zq7 @123456 @\u2068gone\u2069", "@{-zq7} @{123456} @\u2068{gone}\u2069"),
        (
            "@Tom猫-x3k @田中taro太郎 @小明同学-x3k 好",
            "@{Tom猫-x3k} @{田中taro太郎} @{小明同学-x3k} 好",
        ),
        ("+Gone hi youtube.com/c/Bob", "+{gone} hi youtube.com/c/{bob}"),
        ("youtube.com/@%E5%B0%8F%E6%98%8E", "youtube.com/@{小明}"),
        ("+1 @2:41 @ home bob@example.org", "+1 @2:41 @ home bob@example.org"),
    ],
)
def test_a_mention_gets_its_authors_pseudonym_and_the_rest_stays(text, expected):
    names = Names(["@ann", "@anna", "@小明", "José Luis"])
    assert KEY.text(text, names) == re.sub("{(.*?)}", lambda m: KEY.name(m[1])[1:], expected)


@seeded
@given(texts, texts, st.sampled_from(["@realann", "@真名", "@real.b-c_d", "Real Name"]))
def test_no_text_around_a_mention_hides_it(before, after, name):
    text = f"{before} @{name.removeprefix('@')} {after}"
    assert not SECRET.search(KEY.text(text, Names([name])))


def test_the_hashes_never_change(settings):
    """People join files that were made years apart."""
    settings.SECRET_KEY = "a fixed key"
    key = Pseudonyms(7)
    made = [key.name("@Ada"), key.channel("UCada"), key.comment("Ugx1"), key.key_id]
    assert made == [
        "@anon-18c3c69b4b0b",
        "channel-cb9161693dd72cc9",
        "comment-4769930024d9480f20a0",
        "875468a1",
    ]
    names = {
        "@張偉": "@anon-20093b6522fc",
        "@张伟": "@anon-9ea5d7be5209",
        "@أحمد": "@anon-2a690000ed40",
        "@שָׁלוֹם": "@anon-c3d63cdd4a77",
        "Ada™ Ⓜ️ 🇸🇪": "@anon-a122b7295d02",
    }
    assert {name: key.name(name) for name in names} == names


@pytest.mark.parametrize(
    "written",
    [{"format": each} for each in ("xlsx", "csv", "jsonl", "zip")]
    + [{"format": "xlsx", "layout": "reading"}],
    ids=str,
)
def test_no_format_has_a_name_or_an_id(shared, written):
    filters = Filters(author="RealBob", query='"@Some Real Name" OR youtube')
    for task in (shared(**written), shared(**written, filters=filters)):
        text = text_in(content_of(task))
        assert "@anon-" in text
        assert leaks(text + download_name(task)) == []
    assert leaks(text_in(content_of(shared(**written, pseudonyms_of=None))))


def test_threads_and_mentions_stay_joined(shared):
    first, chinese, spaced, bob, links = rows_of(shared())[:5]
    assert {each["parent_id"] for each in (chinese, spaced, bob)} == {first["comment_id"]}
    assert chinese["text"] == f"\u200b{first['author']}谢谢"
    assert spaced["text"] == f"@{chinese['author']}我同意"
    assert bob["text"].startswith(f"{spaced['author']} dogs")
    assert bob["author_channel_id"] == links["author_channel_id"] != first["author_channel_id"]
    assert first["url"] == f"https://www.youtube.com/watch?v=testVideo01&lc={first['comment_id']}"


def test_they_last_for_one_person_and_differ_between_people(api, owner, friend):
    video = add_video(api)
    first, later, others = (
        rows_of(exported(user, video, refresh=True, pseudonyms_of=user.pk))
        for user in (owner, owner, friend)
    )
    assert first == later
    for name in ("author", "author_channel_id", "comment_id"):
        assert {row[name] for row in first} & {row[name] for row in others} <= {""}


def test_a_removed_comment_keeps_its_pseudonym(api, owner, signed_in):
    api.add(video := ChangingVideo("testVideo01", 5, replies=lambda index: 0))
    before, gone = rows_of(exported(owner, video, pseudonyms_of=owner.pk)), thread_id(video, 2)
    video.remove(thread_id(video, 2))
    task = refreshed(owner, video, changes=True, pseudonyms_of=owner.pk)
    assert [row["comment_id"] for row in rows_of(task)] == [before[2]["comment_id"]]
    page = visit(signed_in(owner), task)
    assert before[2]["comment_id"] in page
    assert gone not in page


@pytest.mark.parametrize("filters", [Filters(), Filters(author="real", query="-@realnobody")])
@pytest.mark.parametrize("viewer", ["outsider", "staff", "owner"])
def test_no_page_that_a_share_leads_to_has_a_name(request, shared, signed_in, viewer, filters):
    task, client = shared(filters=filters), signed_in(request.getfixturevalue(viewer))
    home = task.get_absolute_url()
    waiting = {f"{home}{tail}" for tail in ("", "?q=dogs", "summary/", "comments/", "status/")}
    waiting, seen, comments = waiting | {"/library/shared/", "/videos/testVideo01/"}, set(), set()
    while waiting:
        seen.add(address := waiting.pop())
        page = visit(client, address)
        assert leaks(page) == [], address
        comments |= set(shown(page))
        found = map(html.unescape, re.findall(rf'href="({home}(?:\?|threads|summary)[^"#]*)', page))
        # These only keep one's place, and would make many addresses of each page.
        plain = (re.sub(r"&(at=\d+|zone=UTC)|sort=time&", "", each) for each in found)
        # A summary of each line's comments would be hundreds of pages more.
        pages = (each for each in plain if not re.search(r"summary/.*\?|%0A", each))
        waiting |= {each for each in pages if each.count("&") < 2} - seen
    assert comments == {row["comment_id"] for row in rows_of(task)}


def test_a_batchs_page_and_its_tasks_have_them_too(batch_of, owner, signed_in):
    batch, client = batch_of(format="jsonl", pseudonyms_of=owner.pk), signed_in(owner)
    assert set(all_shown(client, batch)) == {row["comment_id"] for row in rows_of(batch)}
    assert all(each.startswith("comment-") for each in all_shown(client, batch.tasks_in_order()[0]))


@pytest.mark.parametrize(
    "guess",
    [
        {"author": "RealAda"},
        {"author": '"@RealAda"'},
        {"author": "UC@RealAda"},
        {"q": "realada"},
        {"q": "真名"},
        {"q": "\u05b0realada"},
        {"q": '"real name"'},
        {"q": "UgxReal0"},
        {"q": '"@RealAda"'},
    ],
    ids=str,
)
def test_a_filter_does_not_confirm_a_guess(shared, outsider, signed_in, guess):
    task, client = shared(), signed_in(outsider)
    assert shown(visit(client, shared(pseudonyms_of=None), **guess))
    assert shown(visit(client, task, **guess)) == []
    export = client.post(f"{task.get_absolute_url()}export/", guess | {"format": "jsonl"})
    assert rows_of(made_by(export)) == []


def test_filters_find_what_the_page_shows(shared, outsider, signed_in):
    task, client = shared(), signed_in(outsider)
    rows = rows_of(task)
    ada = rows[0]
    wrote = {row["comment_id"] for row in rows if row["author"] == ada["author"]}
    mention = {row["comment_id"] for row in rows if ada["author"] in row["text"]}
    for author in (ada["author"], ada["author"][6:], ada["author_channel_id"]):
        assert set(all_shown(client, task, author=author)) == wrote
    assert set(all_shown(client, task, q=ada["author"])) == mention != set()


def test_only_their_owner_can_lift_them(shared, owner, outsider, signed_in):
    def file_from(work, user, **fields):
        address = work.get_absolute_url() + "export/"
        return made_by(signed_in(user).post(address, {"format": "jsonl"} | fields))

    task = shared()
    assert rows_of(file_from(task, owner)) == rows_of(task)
    assert rows_of(file_from(task, owner, pseudonyms="false"))[0]["author"] == "@RealAda"
    copy = file_from(task, outsider, pseudonyms="false")
    expected = rows_of(task)
    owner.delete()
    again = file_from(copy, outsider, pseudonyms="false")
    assert rows_of(copy) == rows_of(again) == expected
    assert leaks(visit(signed_in(outsider), again)) == []


def test_a_refresh_keeps_them(api, owner):
    task = exported(owner, add_video(api), pseudonyms_of=owner.pk)
    new = queue.refresh(task).download
    work_off()
    assert rows_of(new) == rows_of(task)


def test_a_request_without_them_does_not_take_them_from_one_that_waits(api, owner):
    video = add_video(api)
    first, second = submit(owner, video, pseudonyms_of=owner.pk), submit(owner, video)
    work_off()
    assert (reloaded(first).conditions.pseudonyms_of, second.conditions.pseudonyms_of) == (
        owner.pk,
        None,
    )
    assert api.count() == video.fewest_units()


def test_a_watch_that_is_begun_from_a_copy_of_a_share_keeps_them(api, owner, outsider, signed_in):
    task, client = exported(owner, add_video(api), pseudonyms_of=owner.pk), signed_in(outsider)
    services.share(task, Audience.EVERYONE)
    queue.add_watch(outsider, task.sources)
    copy = made_by(client.post(f"{task.get_absolute_url()}export/"))
    watched = made_by(client.post(f"{copy.get_absolute_url()}watch/", {"every": "day"}))
    assert all_shown(client, watched) == [row["comment_id"] for row in rows_of(task)]


def test_a_files_name_does_not_confirm_a_guess(shared, outsider):
    def code(**conditions):
        name = download_name(shared(filters=Filters(author="RealBob"), **conditions))
        return re.search(r"filtered (\w{6})", name)[1]

    assert code() not in (code(pseudonyms_of=None), code(pseudonyms_of=outsider.pk))


def test_the_list_of_videos_does_not_name_a_commenter(owner):
    visitor = comment("a", channel=UPLOADER)
    task = stored_task(owner, visitor, format="zip", pseudonyms_of=owner.pk)
    assert table(task, "videos.csv")[0]["channel_id"] not in (
        "",
        table(task)[0]["author_channel_id"],
    )
