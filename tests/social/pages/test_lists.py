import random

import pytest
from django.contrib.auth.models import User

from project.paging import PAGE_SIZE
from social import services
from social.lists.feed import Liked
from social.models import Like
from tests.social.pages.steps import (
    befriend,
    every_item,
    names_at,
    new_people,
    new_share,
    new_video,
)

pytestmark = pytest.mark.slow


def row_of(event):
    return event.like if isinstance(event, Liked) else event.export.share


def test_the_feed_pages_through_every_like_and_share_in_order(owner, outsider, signed_in):
    chance, followed, expected = random.Random(1), new_people(PAGE_SIZE + 5), []
    for person in followed:
        services.follow(owner, person)
    for number in range(5 * PAGE_SIZE):
        busy_or_anyone = chance.choice([followed[:1], followed, [outsider, owner]])
        person, video = chance.choice(busy_or_anyone), new_video(number)
        is_share = chance.random() < 0.3
        row = (
            new_share(person, video) if is_share else Like.objects.create(user=person, video=video)
        )
        if person in followed:
            expected.insert(0, row)

    assert [row_of(event) for event in every_item(signed_in(owner), "/library/")] == expected
    assert len(expected) > 3 * PAGE_SIZE


def test_what_happens_meanwhile_does_not_shift_the_next_page(owner, friend, signed_in):
    services.follow(owner, friend)
    likes = [Like.objects.create(user=friend, video=new_video(n)) for n in range(PAGE_SIZE + 1)]
    client = signed_in(owner)
    key = client.get("/library/").context["page"].next["before"]

    services.like(friend, new_video(99))
    new_share(friend, new_video(99))

    second = client.get("/library/", {"before": key}).context["page"]
    assert [row_of(event) for event in second.items] == likes[:1]


def test_most_liked_pages_through_ties(owner, friend, signed_in):
    videos = [new_video(number) for number in range(PAGE_SIZE + 5)]
    for video in videos:
        services.like(owner, video)
    services.like(friend, videos[-1])
    services.unlike(owner, videos[0])

    ranked = every_item(signed_in(friend), "/library/most-liked/")
    assert [(card.youtube_id, card.likes, card.liked) for card in ranked] == [
        (videos[-1].youtube_id, 2, True),
        *((video.youtube_id, 1, False) for video in videos[1:-1]),
    ]


def test_a_profile_tells_followers_following_and_friends_apart(
    owner, friend, outsider, staff, signed_in
):
    befriend(owner, friend)
    services.follow(outsider, owner)
    services.follow(owner, staff)
    client, profile = signed_in(outsider), f"/people/{owner.pk}/"
    assert names_at(client, f"{profile}followers/") == ["outsider", "friend"]
    assert names_at(client, f"{profile}following/") == ["staff", "friend"]
    assert names_at(client, f"{profile}friends/") == ["friend"]


def test_a_video_names_only_the_likers_whom_i_follow(owner, outsider, signed_in):
    video, (quiet, *likers) = new_video(1), new_people(PAGE_SIZE + 2)
    for person in [quiet, *likers]:
        services.follow(owner, person)
    for person in [*likers, outsider]:
        services.like(person, video)
    client, path = signed_in(owner), f"/videos/{video.youtube_id}/"

    assert [card.person for card in every_item(client, f"{path}liked-by/")] == likers[::-1]
    assert f"{path}liked-by/?before=" in client.get(path).text


def test_search_finds_the_same_names_on_every_database(owner, signed_in):
    for name in ["王小明", "Émile", "emil", "Иван", "a.b+c@d-e", "axb", "under_score", ".."]:
        User.objects.create(username=name)
    expected = {
        "小明": ["王小明"],
        "émil": ["Émile"],
        "EMIL": ["emil"],
        "ｅｍｉｌ": ["emil"],
        "иван": ["Иван"],
        "a.b": ["a.b+c@d-e"],
        "+c@d-": ["a.b+c@d-e"],
        " _ ": ["under_score"],
        **{text: [] for text in ["%", "(", "\\", "[a-z]", "a b", "🍜", "owner"]},
    }
    client = signed_in(owner)
    assert {text: names_at(client, "/people/", q=text) for text in expected} == expected


def test_a_search_that_cannot_be_run_says_why(owner, signed_in):
    assert "Null characters" in signed_in(owner).get("/people/", {"q": "a\0"}).text


def test_a_malformed_key_gives_the_first_page(owner, signed_in):
    client = signed_in(owner)
    for path in ["/library/", "/library/most-liked/", f"/people/{owner.pk}/likes/"]:
        for key in ["x", "-1.2", "1.2.3", "9" * 30, f"{'9' * 30}.1", "²"]:
            assert client.get(path, {"before": key}).context["page"].is_first


def test_every_empty_list_says_something(owner, signed_in):
    client = signed_in(owner)
    tabs = ["", "likes/", "followers/", "following/", "friends/"]
    library = ["/library/", "/library/shared/", "/library/most-liked/", "/people/", "/people/?q=x"]
    for path in [*library, "/videos/testVideo01/", *(f"/people/{owner.pk}/{tab}" for tab in tabs)]:
        assert 'class="empty"' in client.get(path).text, path
