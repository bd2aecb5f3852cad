import html
import re

from django.contrib.auth.models import User

from downloads.models import DownloadTask, Snapshot, Status, Video
from social import services
from social.models import Share

TITLE = "<b>A secret</b> plan"
ESCAPED_TITLE = "&lt;b&gt;A secret&lt;/b&gt; plan"
HTMX = {"HX-Request": "true"}


def befriend(one, other):
    services.follow(one, other)
    services.follow(other, one)


def new_people(count, prefix="person"):
    return [User.objects.create(username=f"{prefix}{number}") for number in range(count)]


def new_video(number):
    return Video.objects.get_or_create(youtube_id=f"video{number:06}", title=f"Video {number}")[0]


def new_share(user, video, audience="EVERYONE"):
    """The rows of a shared export, for tests that need many and open none."""
    snapshot = Snapshot.objects.create(video=video, video_checked=True)
    task = DownloadTask.objects.create(
        user=user, video=video, snapshot=snapshot, status=Status.SUCCESS, row_count=1, file="a.csv"
    )
    return Share.objects.create(task=task, audience=audience)


def names_at(client, path, **query):
    return [card.person.username for card in client.get(path, query).context["page"].items]


def every_item(client, path):
    """Follows "Next page" to the end."""
    response = client.get(path)
    items = list(response.context["page"].items)
    while link := re.search(r'id="next-page" href="([^"]+)"', response.text):
        response = client.get(html.unescape(link[1]))
        items += response.context["page"].items
    return items


def without_tokens(response):
    return response.status_code, re.sub(r'csrfmiddlewaretoken" value="\w+"', "", response.text)
