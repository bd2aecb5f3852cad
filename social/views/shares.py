from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from downloads.models import DownloadTask
from project.accounts.people import person
from social import services
from social.forms import ShareForm
from social.models import Audience

OUTCOMES = {
    ShareForm.PRIVATE: gettext_lazy("This export is private now."),
    Audience.FRIENDS: gettext_lazy("Your friends can open this export now."),
    Audience.EVERYONE: gettext_lazy("Everyone who is signed in can open this export now."),
}


@require_POST
def choose_audience(request: HttpRequest, pk: int) -> HttpResponse:
    """For the owner alone. Staff may open a task, but not publish it."""
    task = get_object_or_404(DownloadTask, pk=pk, user=person(request))
    form = ShareForm(request.POST)
    if form.is_valid():
        _apply(request, task, form.cleaned_data["audience"])
    else:
        messages.error(request, _("Choose who can open this export."))
    return redirect(task)


def _apply(request: HttpRequest, task: DownloadTask, audience: str) -> None:
    try:
        if audience == ShareForm.PRIVATE:
            services.unshare(task)
        else:
            services.share(task, audience)
    except services.NotShareable as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, OUTCOMES[audience])
