"""Made-up things in the JSON shapes of the real API."""

import html
from datetime import datetime

from downloads.demo.standin.invent import opaque
from downloads.demo.standin.messages import Json
from downloads.demo.standin.paging import Window
from downloads.demo.standin.videos import (
    CHANNEL_ID,
    CHANNEL_TITLE,
    FakeChannel,
    FakePlaylist,
    FakeVideo,
)
from downloads.youtube.records import Comment, Thread

ETAG = "stand-in-etag-0000000000000"
IMAGES = "https://images.invalid"


def listing(kind: str, items: list[Json], window: Window | None = None, **page_info: int) -> Json:
    body: Json = {"kind": f"youtube#{kind}ListResponse", "etag": ETAG}
    if window and window.next_token:
        body["nextPageToken"] = window.next_token
    page_info["resultsPerPage"] = window.size if window else len(items)
    return body | {"pageInfo": page_info, "items": items}


def thread(record: Thread, video: FakeVideo, parts: list[str], *, plain: bool) -> Json:
    place = {"channelId": video.channel_id, "videoId": video.id}
    snippet = {
        **place,
        "topLevelComment": comment(record.comment, place, plain=plain),
        "canReply": True,
        "totalReplyCount": record.reply_count,
        "isPublic": True,
    }
    found: Json = {"snippet": snippet}
    if record.replies:
        found["replies"] = {"comments": [comment(r, place, plain=plain) for r in record.replies]}
    return item("commentThread", record.comment.id, found, parts)


def comment(record: Comment, place: Json, *, plain: bool) -> Json:
    snippet = {
        **place,
        "textDisplay": record.text if plain else html.escape(record.text).replace("\n", "<br>"),
        "textOriginal": record.text,
        **_author(record),
        "canRate": True,
        "viewerRating": "none",
        "likeCount": record.likes,
        "publishedAt": (published := _time(record.published_at)),
        "updatedAt": published
        if record.updated_at == record.published_at
        else _time(record.updated_at),
    }
    if record.parent_id:
        snippet["parentId"] = record.parent_id
    if record.has_image:
        snippet["imageUrl"] = f"{IMAGES}/{record.id}"
    return {"kind": "youtube#comment", "etag": ETAG, "id": record.id, "snippet": snippet}


def video(fake: FakeVideo, parts: list[str]) -> Json:
    snippet = {
        **_description(fake),
        "channelId": fake.channel_id,
        "channelTitle": fake.channel_title,
        "categoryId": "26",
        "liveBroadcastContent": fake.broadcast,
        **({"tags": list(fake.tags)} if fake.tags else {}),
    }
    length = "P0D" if fake.broadcast != "none" else f"PT{fake.seconds // 60}M{fake.seconds % 60}S"
    details = {"duration": length, "dimension": "2d", "definition": "hd", "caption": "false"}
    found = {"snippet": snippet, "statistics": _statistics(fake), "contentDetails": details}
    return item("video", fake.id, found, parts)


def search_result(fake: FakeVideo, parts: list[str]) -> Json:
    channel = {"channelId": fake.channel_id, "channelTitle": fake.channel_title}
    found = item("searchResult", "", {"snippet": _description(fake) | channel}, parts)
    return found | {"id": {"kind": "youtube#video", "videoId": fake.id}}


def playlist(fake: FakePlaylist, parts: list[str]) -> Json:
    snippet = {"title": fake.title, "channelId": CHANNEL_ID, "channelTitle": CHANNEL_TITLE}
    return item("playlist", fake.id, {"snippet": snippet}, parts)


def playlist_item(playlist: FakePlaylist, position: int, parts: list[str]) -> Json:
    fake = playlist.videos[position]
    details = {"videoId": fake.id}
    snippet = {
        **_description(fake),
        "channelId": CHANNEL_ID,
        "channelTitle": CHANNEL_TITLE,
        "playlistId": playlist.id,
        "position": position,
        "resourceId": {"kind": "youtube#video", "videoId": fake.id},
    }
    if fake.private:
        snippet.update(title="Private video", description="", thumbnails={})
    else:
        snippet.update(
            videoOwnerChannelTitle=fake.channel_title, videoOwnerChannelId=fake.channel_id
        )
        details["videoPublishedAt"] = _time(fake.published_at)
    id = opaque(f"{playlist.id}/{position}", 44)
    return item("playlistItem", id, {"snippet": snippet, "contentDetails": details}, parts)


def channel(fake: FakeChannel, parts: list[str]) -> Json:
    found = {
        "snippet": {"title": fake.title, "description": "", "customUrl": f"@{fake.handle}"},
        "contentDetails": {"relatedPlaylists": {"likes": "", "uploads": fake.uploads.id}},
        "statistics": {"videoCount": str(sum(not each.private for each in fake.videos))},
    }
    return item("channel", fake.id, found, parts)


def item(kind: str, id: str, found: Json, parts: list[str]) -> Json:
    asked = {part: found[part] for part in parts if part in found}
    return {"kind": f"youtube#{kind}", "etag": ETAG, "id": id, **asked}


def _author(record: Comment) -> Json:
    id = record.author_channel_id
    author: Json = {
        "authorDisplayName": record.author,
        "authorProfileImageUrl": f"{IMAGES}/{id}",
        "authorChannelUrl": id and f"http://www.youtube.com/channel/{id}",
    }
    if id:
        author["authorChannelId"] = {"value": id}
    return author


def _description(fake: FakeVideo) -> Json:
    thumbnail = {"url": f"{IMAGES}/{fake.id}", "width": 120, "height": 90}
    return {
        "publishedAt": _time(fake.published_at),
        "title": fake.title,
        "description": fake.description,
        "thumbnails": {"default": thumbnail},
    }


def _statistics(fake: FakeVideo) -> Json:
    counts = {"viewCount": fake.threads * 310, "likeCount": fake.threads * 12, "favoriteCount": 0}
    if not (fake.count_absent or fake.comments_off):
        counts["commentCount"] = fake.comment_count + fake.count_excess
    return {name: str(count) for name, count in counts.items()}


def _time(moment: datetime) -> str:
    return f"{moment.isoformat()[:19]}Z"
