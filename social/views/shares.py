from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from downloads.access import find, own_or_404
from downloads.keys import Key
from downloads.models import DownloadTask
from downloads.refusals import Refused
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
def choose_audience(request: HttpRequest, key: Key) -> HttpResponse:
    """For the owner alone. Staff may open an export, but not publish it."""
    download = own_or_404(person(request), find(key))
    form = ShareForm(request.POST)
    if form.is_valid():
        _apply(request, download, form.cleaned_data["audience"])
    else:
        messages.error(request, _("Choose who can open this export."))
    return redirect(download)


def _apply(request: HttpRequest, download: DownloadTask, audience: str) -> None:
    try:
        if audience == ShareForm.PRIVATE:
            services.unshare(download)
        else:
            services.share(download, audience)
    except Refused as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, OUTCOMES[audience])
