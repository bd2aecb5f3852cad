"""What the client and the stand-in take for granted. Each check's name is its claim."""

from functools import cached_property

from downloads.youtube import errors
from downloads.youtube.client import NO_THREAD, NO_VIDEO
from downloads.youtube.records import is_far_short

PAGE = 100
DAY = 24 * 60 * 60
INLINE_REPLIES = 5
AFFORDABLE_REPLIES = 3 * PAGE


class Mismatch(Exception):
    pass


def expect(condition, otherwise):
    if not condition:
        raise Mismatch(otherwise)


def expect_error(kind, request, *arguments):
    try:
        request(*arguments)
    except kind as error:
        return error
    raise Mismatch("there was no error")


class Assumptions:
    """The checks share their pages, so that each is paid for once."""

    def __init__(self, client, stranger, video_id):
        self.client, self.stranger, self.video_id = client, stranger, video_id

    def check(self):
        """Yield each claim, with what contradicts it if anything does."""
        for name in vars(Assumptions):
            if name.startswith("check_"):
                yield name.removeprefix("check_").replace("_", " "), self._failure(name)

    def _failure(self, name):
        try:
            getattr(self, name)()
        except (Mismatch, errors.ApiError, errors.OverBudget) as error:
            return f"{type(error).__name__}: {error}"
        return None

    @cached_property
    def video(self):
        found = self.client.videos([self.video_id, NO_VIDEO])
        expect([each.id for each in found] == [self.video_id], f"{len(found)} videos came")
        return found[0]

    @cached_property
    def first_page(self):
        page = self.client.threads(self.video_id)
        expect(page.threads and page.next_token, "the first page has no threads or no token")
        return page

    @cached_property
    def popular(self):
        return self.client.threads(self.video_id, relevance=True).threads

    def check_a_video_has_its_details_and_an_unknown_id_is_left_out(self):
        video = self.video
        expect(video.title and video.channel_id.startswith("UC"), "no title or channel")
        expect(video.comment_count, "no count of comments")
        expect(video.view_count and video.published_at, "no count of views, or no date")
        expect(video.length_seconds, "no length")

    def check_threads_have_authors_and_texts(self):
        comments = [thread.comment for thread in self.first_page.threads]
        for field in ("author", "author_channel_id", "text"):
            filled = sum(bool(getattr(comment, field)) for comment in comments)
            expect(filled > len(comments) / 2, f"{filled} of {len(comments)} have {field}")

    def check_a_token_leads_on_to_older_threads(self):
        second = self.client.threads(self.video_id, self.first_page.next_token).threads
        expect(PAGE / 2 < len(second) <= PAGE, f"the second page has {len(second)} threads")
        after_the_pin = [thread.comment for thread in self.first_page.threads[1:]]
        # Comments that arrive between the two requests may push a few onto both pages.
        new = [thread.comment for thread in second if thread.comment not in after_the_pin]
        expect(len(new) > PAGE / 2, "the second page repeats the first")
        times = [comment.published_at for comment in [*after_the_pin, *new]]
        expect(times == sorted(times, reverse=True), "they are not in order of time")

    def check_at_most_five_replies_come_with_their_thread(self):
        most = max((len(thread.replies) for thread in self.popular), default=0)
        expect(0 < most <= INLINE_REPLIES, f"the most was {most}")

    def check_reply_pages_end_and_come_near_their_count(self):
        paged = [each for each in self.popular if PAGE < each.reply_count <= AFFORDABLE_REPLIES]
        expect(paged, "no popular thread has 101 to 300 replies, so try another --video")
        thread = max(paged, key=lambda each: each.reply_count)
        replies = self.client.replies(thread.comment.id)
        expect(not replies.incomplete, "a page was empty, or its token was refused or repeated")
        given = len(replies.comments)
        expect(not is_far_short(thread.reply_count, given), f"{given} of {thread.reply_count} came")

    def check_a_thread_is_found_by_id_only_if_it_exists(self):
        expect(self.client.has_thread(self.first_page.threads[0].comment.id), "it was not found")
        expect(not self.client.has_thread(NO_THREAD), "an unknown one was found")

    def check_comments_and_replies_are_found_by_id_only_if_they_exist(self):
        expect(self.popular, "no popular thread came")
        thread = max(self.popular, key=lambda each: len(each.replies))
        ids = {each.id for each in (thread.comment, *thread.replies)}
        found = self.client.existing([*ids, NO_THREAD])
        expect(found == ids, f"{len(found)} came for {len(ids)} that exist")

    def check_an_unknown_thread_has_no_replies(self):
        try:
            expect(not self.client.replies(NO_THREAD).comments, "some came")
        except errors.ThreadDeleted:
            return

    def check_a_channels_uploads_are_listed_and_counted(self):
        uploads = self.client.uploads("channel", self.video.channel_id)
        page = self.client.playlist_page(uploads.playlist_id)
        expect(uploads.video_count and uploads.title, "the channel has no count or no title")
        expect(self.client.playlist_title(uploads.playlist_id), "its playlist has no title")
        expect(0 < len(page.entries) <= page.total, f"{len(page.entries)} of {page.total} came")
        expect(page.next_token or len(page.entries) == page.total, "it ends before its count")

    def check_a_search_finds_a_video_by_its_title_within_a_period(self):
        published = int(self.video.published_at.timestamp())
        start, end = published - DAY, published + DAY
        hits = dict(self.client.search_page({"q": self.video.title}, start, end).hits)
        expect(self.video_id in hits, f"it is not among the {len(hits)} that came")
        expect(all(start <= time <= end + 1 for time in hits.values()), "some are of other days")

    def check_unknown_things_are_refused_in_known_words(self):
        for code, request, *arguments in [
            ("video_not_found", self.client.threads, NO_VIDEO),
            ("playlist_not_found", self.client.playlist_page, "PL" + "0" * 32),
            ("channel_not_found", self.client.uploads, "channel", "UC" + "0" * 22),
        ]:
            error = expect_error(errors.Unavailable, request, *arguments)
            expect(error.code == code, str(error))

    def check_a_token_that_was_never_given_is_refused(self):
        expect_error(errors.TokenRefused, self.client.threads, self.video_id, "not-a-token")

    def check_a_wrong_key_is_refused_as_a_key(self):
        expect_error(errors.BadKey, self.stranger.probe)
