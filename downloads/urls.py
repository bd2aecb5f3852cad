from django.urls import path

from downloads.views import (
    accounts,
    comments,
    downloads,
    exporting,
    health,
    lists,
    mails,
    pages,
    setup,
    submitting,
    watches,
)

OF_A_DOWNLOAD = {
    "status": pages.status,
    "comments": comments.refresh,
    "summary": comments.summary,
    "export": exporting.export,
    "history": lists.history,
    "file": downloads.file,
    "cancel": downloads.cancel,
    "retry": downloads.retry,
    "refresh": downloads.refresh,
    "rename": downloads.rename,
    "watch": watches.add,
    "delete": downloads.delete,
}

urlpatterns = [
    path("", submitting.home, name="home"),
    path("copy-choice/", submitting.copy_choice, name="copy-choice"),
    path("tasks/", lists.overview, name="tasks"),
    path("batches/", lists.overview),
    path("watches/", watches.overview, name="watches"),
    path("watches/<int:pk>/", watches.detail),
    path("watches/<int:pk>/status/", watches.status),
    path("watches/<int:pk>/delete/", watches.remove),
    path("watches/<int:pk>/check/", watches.check, name="watch-check"),
    path("watches/<int:pk>/pause/", watches.pause, name="watch-pause"),
    path("watches/<int:pk>/resume/", watches.resume, name="watch-resume"),
    path("watches/<int:pk>/change/", watches.change, name="watch-change"),
    # A watch's comments, export and name have the same views as a download's.
    path("<key:key>/", pages.detail, name="download"),
    path("<key:key>/threads/<int:thread_pk>/", comments.replies, name="download-replies"),
    *(path(f"<key:key>/{to}/", view, name=f"download-{to}") for to, view in OF_A_DOWNLOAD.items()),
    path("accounts/mails/", mails.choose, name="mails"),
    path("mails-off/<str:code>/", mails.turn_off, name="mails-off"),
    path("accounts/delete/", accounts.delete, name="delete-account"),
    path("privacy/", accounts.privacy, name="privacy"),
    path("healthz", health.report, name="healthz"),
    path("setup/", setup.key, name="setup"),
    path("setup/link/", setup.link, name="setup-link"),
    path("setup/account/", setup.account, name="setup-account"),
    path("setup/opening/", setup.opening, name="setup-opening"),
]
