"""What the stand-in holds, and its answer for each resource of the API."""

from contextlib import suppress

from downloads.demo.standin import invent, messages, searching, shapes
from downloads.demo.standin.messages import Json, Rejection, Request, error_response
from downloads.demo.standin.paging import Pager
from downloads.demo.standin.videos import PAGE_SIZE, FakeChannel, FakePlaylist, FakeVideo

MOST_IDS = 50


class Catalog:
    def __init__(self, *things: FakeVideo | FakePlaylist | FakeChannel) -> None:
        self._videos: dict[str, FakeVideo] = {}  # by tag, which is all that a thread id names
        self._playlists: dict[str, FakePlaylist] = {}
        self._channels: dict[str, FakeChannel] = {}
        for thing in things:
            self.add(thing)

    def add(self, thing: FakeVideo | FakePlaylist | FakeChannel) -> None:
        if isinstance(thing, FakeVideo):
            self._videos[thing.tag] = thing
        elif isinstance(thing, FakePlaylist):
            self._playlists[thing.id] = thing
            self._videos.update({video.tag: video for video in thing.videos})
        else:
            self._channels[thing.id] = thing
            for playlist in thing.lists:
                self.add(playlist)

    def answer(self, request: Request, pager: Pager) -> messages.Response:
        try:
            return messages.json_response(self._listing(request, pager))
        except Rejection as refusal:
            return refusal.response

    def _listing(self, request: Request, pager: Pager) -> Json:
        match request.resource:
            case "commentThreads" if "id" in request.params:
                return self._thread_by_id(request)
            case "commentThreads":
                return self._threads(request, pager)
            case "comments" if "id" in request.params:
                return self._comments_by_id(request)
            case "comments":
                return self._replies(request, pager)
            case "playlistItems":
                return self._playlist_items(request, pager)
            case "playlists":
                return self._playlist_list(request)
            case "videos":
                return self._video_list(request)
            case "search":
                return searching.answer(request, pager, list(self._videos.values()))
            case "channels":
                return self._channel_list(request)
        raise Rejection(error_response(404, "notFound", "No such resource."))

    def _threads(self, request: Request, pager: Pager) -> Json:
        tag = invent.video_tag(_required(request, "videoId"))
        video = self._open_video(tag, messages.VIDEO_NOT_FOUND)
        ranked = request.params.get("order") == "relevance"
        total = len(video.most_relevant) if ranked else len(video.indexes)
        window = pager.window(f"{video.id}/{ranked}", total, default=20, most=PAGE_SIZE)
        index_at = video.most_relevant.__getitem__ if ranked else video.index_by_time
        parts, plain = request.parts, _wants_plain_text(request)
        inline = range(video.inline_replies if "replies" in parts else 0)
        threads = (video.thread(index_at(position), inline) for position in window.positions)
        items = [shapes.thread(thread, video, parts, plain=plain) for thread in threads]
        return shapes.listing("commentThread", items, window, totalResults=len(items))

    def _thread_by_id(self, request: Request) -> Json:
        items = []
        with suppress(Rejection):
            video, index = self._open_thread(request.params["id"])
            items = [shapes.thread(video.thread(index, ()), video, request.parts, plain=True)]
        return shapes.listing("commentThread", items, totalResults=len(items))

    def _comments_by_id(self, request: Request) -> Json:
        asked, items = _ids(request), []
        for thread_id in dict.fromkeys(each.partition(".")[0] for each in asked):
            with suppress(Rejection):
                video, index = self._open_thread(thread_id)
                thread, place = video.thread(index), {"channelId": video.channel_id}
                found = (each for each in (thread.comment, *thread.replies) if each.id in asked)
                whole = (shapes.comment(each, place, plain=True) for each in found)
                items += [shapes.item("comment", c["id"], c, request.parts) for c in whole]
        return shapes.listing("comment", items)

    def _replies(self, request: Request, pager: Pager) -> Json:
        parent_id = _required(request, "parentId")
        video, index = self._open_thread(parent_id)
        window = pager.window(parent_id, video.reply_count(index), default=20, most=PAGE_SIZE)
        place, plain = {"channelId": video.channel_id}, _wants_plain_text(request)
        replies = video.thread(index, window.positions).replies
        items = [shapes.comment(reply, place, plain=plain) for reply in replies]
        if "snippet" not in request.parts:
            items = [shapes.item("comment", reply.id, {}, []) for reply in replies]
        return shapes.listing("comment", items, window)

    def _playlist_items(self, request: Request, pager: Pager) -> Json:
        playlist = self._playlists.get(_required(request, "playlistId"))
        if playlist is None:
            raise Rejection(messages.PLAYLIST_NOT_FOUND)
        window = pager.window(playlist.id, len(playlist.videos), default=5, most=50)
        items = [shapes.playlist_item(playlist, at, request.parts) for at in window.positions]
        return shapes.listing("playlistItem", items, window, totalResults=len(playlist.videos))

    def _playlist_list(self, request: Request) -> Json:
        found = map(self._playlists.get, _required(request, "id").split(","))
        items = [shapes.playlist(each, request.parts) for each in found if each]
        return shapes.listing("playlist", items, totalResults=len(items))

    def _video_list(self, request: Request) -> Json:
        found = (self._videos.get(invent.video_tag(id)) for id in _ids(request))
        items = [shapes.video(each, request.parts) for each in found if each and not each.private]
        return shapes.listing("video", items, totalResults=len(items))

    def _channel_list(self, request: Request) -> Json:
        found = (each for each in self._channels.values() if _is_asked_for(each, request.params))
        items = [shapes.channel(each, request.parts) for each in found]
        body = shapes.listing("channel", items, totalResults=len(items))
        if not items:
            del body["items"]
        return body

    def _open_thread(self, thread_id: str) -> tuple[FakeVideo, int]:
        tag, index = invent.locate(thread_id)
        video = self._open_video(tag, messages.COMMENT_NOT_FOUND)
        if index not in video.indexes or index in video.deleted:
            raise Rejection(messages.COMMENT_NOT_FOUND)
        return video, index

    def _open_video(self, tag: str, missing: messages.Response) -> FakeVideo:
        video = self._videos.get(tag)
        if video is None or video.private:
            raise Rejection(missing)
        if video.comments_off or video.broadcast != "none":
            raise Rejection(messages.COMMENTS_DISABLED)
        if video.members_only:
            raise Rejection(messages.MEMBERS_ONLY)
        return video


def _required(request: Request, name: str) -> str:
    if not request.params.get(name):
        raise Rejection(error_response(400, "missingRequiredParameter", f"Expected {name}."))
    return request.params[name]


def _ids(request: Request) -> list[str]:
    asked = _required(request, "id").split(",")
    if len(asked) > MOST_IDS:
        raise Rejection(error_response(400, "invalidFilters", "Too many ids."))
    return asked


def _wants_plain_text(request: Request) -> bool:
    return request.params.get("textFormat") == "plainText"


def _is_asked_for(channel: FakeChannel, params: dict[str, str]) -> bool:
    if handle := params.get("forHandle", "").removeprefix("@"):
        return handle.casefold() == channel.handle.casefold()
    if username := params.get("forUsername"):
        return username.casefold() == channel.username.casefold()
    return params.get("id") == channel.id
