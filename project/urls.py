from django.conf import settings
from django.contrib import admin
from django.urls import include, path
from django.utils.translation import gettext_lazy as _

from project.accounts import own, preferences
from project.web import form_size

admin.site.site_title = _("Threadsheet admin")
admin.site.site_header = (
    _("Threadsheet demo: made-up data") if settings.DEMO else admin.site.site_title
)

handler400 = form_size.bad_request

urlpatterns = [
    path("", include("downloads.urls")),
    path("", include("social.urls")),
    path("accounts/", include("project.accounts.urls")),
    path("api/v1/", include("downloads.api.urls")),
    path("admin/password_change/", own.ChangePassword.as_view()),  # Django's knows no tokens.
    path("admin/downloads/batch/", include("downloads.admin.urls")),
    path("admin/", admin.site.urls),
    path("language/", preferences.choose_language, name="set_language"),
    path("time-zone/", preferences.choose_time_zone, name="time-zone"),
]
