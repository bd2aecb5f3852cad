from django.urls import URLPattern, path

from downloads.models import Batch, DownloadTask, Work
from downloads.views import comments, lists, mails, pages, setup, submitting, watches, work


def _shared_routes(prefix: str, name: str, kind: type[Work]) -> list[URLPattern]:
    views = {
        "status": pages.status,
        "comments": comments.refresh,
        "summary": comments.summary,
        "export": comments.export,
        "file": work.file,
        "cancel": work.cancel,
        "retry": work.retry,
        "another-file": work.another_file,
        "refresh": work.refresh,
        "watch": watches.add,
        "delete": work.delete,
    }
    page, options = f"{prefix}/<int:pk>/", {"kind": kind}
    return [
        path(page, pages.detail, options, name=name),
        path(f"{page}threads/<int:thread_pk>/", comments.replies, options, name=f"{name}-replies"),
        *(path(f"{page}{to}/", view, options, name=f"{name}-{to}") for to, view in views.items()),
    ]


urlpatterns = [
    path("", submitting.home, name="home"),
    path("copy-choice/", submitting.copy_choice, name="copy-choice"),
    path("tasks/", lists.everything, name="tasks"),
    *_shared_routes("tasks", "task", DownloadTask),
    path("batches/", lists.batches, name="batches"),
    *_shared_routes("batches", "batch", Batch),
    path("batches/<int:pk>/rename/", work.rename, name="batch-rename"),
    path("watches/", watches.overview, name="watches"),
    path("watches/<int:pk>/", watches.detail, name="watch"),
    path("watches/<int:pk>/check/", watches.check, name="watch-check"),
    path("watches/<int:pk>/pause/", watches.pause, name="watch-pause"),
    path("watches/<int:pk>/resume/", watches.resume, name="watch-resume"),
    path("watches/<int:pk>/change/", watches.change, name="watch-change"),
    path("accounts/mails/", mails.choose, name="mails"),
    path("mails-off/<str:code>/", mails.turn_off, name="mails-off"),
    path("setup/", setup.key, name="setup"),
    path("setup/link/", setup.link, name="setup-link"),
    path("setup/account/", setup.account, name="setup-account"),
    path("setup/opening/", setup.opening, name="setup-opening"),
]
