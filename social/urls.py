from django.urls import path, re_path

from social import views
from social.lists.videos import YOUTUBE_ID

PERSON = "people/<int:pk>/"  # By number, since "." and ".." are valid names.
VIDEO = rf"^videos/(?P<youtube_id>{YOUTUBE_ID})/"

urlpatterns = [
    path("library/", views.feed, name="feed"),
    path("library/shared/", views.shared, name="shared"),
    path("library/most-liked/", views.most_liked, name="most-liked"),
    path("people/", views.search, name="people"),
    path(PERSON, views.profile, {"tab": "exports"}, name="profile"),
    path(f"{PERSON}likes/", views.profile, {"tab": "likes"}, name="profile-likes"),
    path(f"{PERSON}followers/", views.profile, {"tab": "followers"}, name="profile-followers"),
    path(f"{PERSON}following/", views.profile, {"tab": "following"}, name="profile-following"),
    path(f"{PERSON}friends/", views.profile, {"tab": "friends"}, name="profile-friends"),
    path(f"{PERSON}follow/", views.set_following, {"on": True}, name="follow"),
    path(f"{PERSON}unfollow/", views.set_following, {"on": False}, name="unfollow"),
    re_path(f"{VIDEO}$", views.video, name="video"),
    re_path(f"{VIDEO}liked-by/$", views.likers, name="video-likers"),
    re_path(f"{VIDEO}like/$", views.set_liked, {"on": True}, name="like"),
    re_path(f"{VIDEO}unlike/$", views.set_liked, {"on": False}, name="unlike"),
    path("<key:key>/share/", views.choose_audience, name="share"),
]
