from django.urls import path, re_path

from social.lists.videos import YOUTUBE_ID
from social.views import library, profiles, shares, videos

VIDEO = rf"^videos/(?P<youtube_id>{YOUTUBE_ID})/"

urlpatterns = [
    path("library/", library.feed, name="feed"),
    path("library/shared/", library.shared, name="shared"),
    path("library/most-liked/", library.most_liked, name="most-liked"),
    path("people/", library.search, name="people"),
    # By number, since "." and ".." are valid names.
    path("people/<int:pk>/", profiles.shared, name="profile"),
    path("people/<int:pk>/likes/", profiles.likes, name="profile-likes"),
    path("people/<int:pk>/followers/", profiles.followers, name="profile-followers"),
    path("people/<int:pk>/following/", profiles.following, name="profile-following"),
    path("people/<int:pk>/friends/", profiles.friends, name="profile-friends"),
    path("people/<int:pk>/follow/", profiles.follow, name="follow"),
    path("people/<int:pk>/unfollow/", profiles.unfollow, name="unfollow"),
    re_path(f"{VIDEO}$", videos.detail, name="video"),
    re_path(f"{VIDEO}liked-by/$", videos.likers, name="video-likers"),
    re_path(f"{VIDEO}like/$", videos.like, name="like"),
    re_path(f"{VIDEO}unlike/$", videos.unlike, name="unlike"),
    path("<key:key>/share/", shares.choose_audience, name="share"),
]
