"""The web page of threads. tests/browser/test_files.py opens one."""

from dataclasses import replace

import lxml.html
import pytest

from downloads import limits, queue
from downloads.demo.standin import ChangingVideo
from downloads.labels import codebooks
from downloads.models import DownloadTask, Status
from downloads.models.conditions import Filters
from downloads.reasons import Reason
from tests.downloads.api.conftest import Script
from tests.downloads.comments.pages import comment, stored_task
from tests.downloads.files.steps import made_by
from tests.downloads.labels.steps import give, note
from tests.downloads.refreshing.steps import refreshed, thread_id
from tests.helpers import add_video, content_of, exported, reloaded, rows_of, work_off

MARKUP = [
    "<script>alert(1)</script>",
    '"><img src=x onerror=alert(1)>',
    "</p></article><!-- threads -->",
    "{{ 1 }} {% now 'Y' %} %(time)s &amp;",
]


def page_of(work, **conditions):
    if conditions:
        work = queue.submit_file(work.user, work, replace(work.conditions, **conditions))
        work_off()
    return lxml.html.fromstring(content_of(work))


def texts(element):
    return [each.text_content() for each in element.xpath(".//article/p")]


def test_replies_stand_in_their_threads(api, owner):
    video = add_video(api, 30)
    page = page_of(exported(owner, video, format="html"))
    expected = [[e.text for e in (each.comment, *each.replies)] for each in video.truth()]
    assert list(map(texts, page.find_class("thread"))) == expected
    assert len(page.find_class("reply")) == video.comment_count - 30
    assert not page.find_class("partial")


def test_whatever_people_wrote_stays_text(owner):
    task = stored_task(owner, *(comment(f"c{n}", e, author=e) for n, e in enumerate(MARKUP)))
    task.video.title = task.label = " ".join(MARKUP)[:100]
    task.video.save()
    task.save()
    book = codebooks.create_with(owner, [{"name": "<b>Pro"}], [], name="<u>Study")
    give(owner, "<b>Pro", task, "c0")
    note(owner, "<u>Study", task, "c0", MARKUP[0])
    page = page_of(task, format="html", label_columns=(book.pk,))
    assert sorted(texts(page)) == sorted(page.xpath("//header//bdi/text()")) == sorted(MARKUP)
    assert not page.xpath("//script | //img | //link | //u | //@*[starts-with(name(), 'on')]")
    [labels] = page.xpath("//footer")
    assert all(each in labels.text_content() for each in ("<u>Study", "<b>Pro", MARKUP[0]))


def test_a_reply_whose_comment_is_filtered_out_says_so(owner):
    task = stored_task(owner, [comment("a", "first"), comment("a.1", "wanted")])
    [reply] = page_of(task, format="html", filters=Filters(query="wanted")).xpath("//article")
    assert "a reply to a comment that is not shown" in reply.text_content()


def test_a_partial_file_says_so_first_in_its_language(api, owner):
    video = add_video(api, 5, count_excess=500)
    page = page_of(exported(owner, video, format="html", language="zh-hans"))
    assert page.get("lang") == "zh-hans"
    assert "不完整" in page.findtext(".//title")
    assert page.find(".//h1").getnext().text_content().startswith("此文件不完整")


def test_a_combined_file_has_headings_and_pseudonyms(batch_of, owner):
    page = page_of(batch_of(format="html", pseudonyms_of=owner.pk))
    assert page.xpath("//h2/text()") == ["=First | *one*", "第二个"]
    assert [f"#{e}" for e in page.xpath("//h2/@id")] == page.xpath("//table//a/@href")
    assert all(each.startswith("@anon-") for each in page.xpath("//header//bdi/text()"))


def test_changes_are_named(api, owner):
    api.add(video := ChangingVideo("testVideo01", 5, replies=lambda index: 0))
    exported(owner, video)
    video.remove(thread_id(video, 2))
    video.post()
    page = page_of(refreshed(owner, video, changes=True, format="html"))
    assert page.xpath("//article//strong/text()") == ["New", "Removed"]


def test_the_refusal_names_the_limit():
    assert f"{limits.COMMENTS_PER_HTML:,}" in Reason.TOO_LARGE_FOR_HTML.label


@pytest.mark.parametrize("is_batch", [False, True])
def test_too_many_comments_are_refused_and_kept_for_another_format(
    api, owner, signed_in, batch_of, monkeypatch, is_batch
):
    monkeypatch.setattr(limits, "COMMENTS_PER_HTML", 40)
    monkeypatch.setattr("downloads.models.task.ROWS_ON_DEMAND", 0)
    videos = batch_of.videos[: 1 + is_batch]
    work = batch_of(format="html") if is_batch else exported(owner, videos[0], format="html")
    assert (work.status, work.reason) == (Status.FAILED, "too_large_for_html")

    client, address = signed_in(owner), f"{work.get_absolute_url()}export/"
    spent, before = api.count(), DownloadTask.objects.count()
    assert "can hold 50,000" in client.post(address, {"format": "html"}, follow=True).text
    refusal = Script(owner).refusal("post", f"/downloads/{work.key}/export", {"format": "html"})
    assert (refusal, DownloadTask.objects.count()) == ((422, "too_large_for_html"), before)

    whole = made_by(client.post(address, {"format": "jsonl"}))
    assert len(rows_of(whole)) == sum(each.comment_count for each in videos)
    assert not reloaded(whole).is_partial
    few = made_by(client.post(f"{address}?sample=40", {"format": "html"}))
    assert (len(texts(page_of(few))), api.count()) == (40, spent)
