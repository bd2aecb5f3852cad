from django.urls import URLPattern, path

from downloads.models import Batch, DownloadTask, Work
from downloads.views import batches, comments, submitting, tasks, work


def _shared_routes(prefix: str, name: str, kind: type[Work]) -> list[URLPattern]:
    views = {
        "file": work.file,
        "cancel": work.cancel,
        "retry": work.retry,
        "another-file": work.another_file,
    }
    return [
        path(f"{prefix}/<int:pk>/{action}/", view, {"kind": kind}, name=f"{name}-{action}")
        for action, view in views.items()
    ]


urlpatterns = [
    path("", submitting.home, name="home"),
    path("copy-choice/", submitting.copy_choice, name="copy-choice"),
    path("tasks/", tasks.index, name="tasks"),
    path("tasks/<int:pk>/", tasks.detail, name="task"),
    path("tasks/<int:pk>/status/", tasks.status, name="task-status"),
    path("tasks/<int:pk>/comments/", comments.refresh, name="task-comments"),
    path("tasks/<int:pk>/threads/<int:thread_pk>/", comments.replies, name="task-replies"),
    path("tasks/<int:pk>/summary/", comments.summary, name="task-summary"),
    path("tasks/<int:pk>/export/", comments.export, name="task-export"),
    *_shared_routes("tasks", "task", DownloadTask),
    path("batches/", batches.index, name="batches"),
    path("batches/<int:pk>/", batches.detail, name="batch"),
    *_shared_routes("batches", "batch", Batch),
]
