"""How a like or a follow answers: in place with JavaScript, and by going back without it."""

from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render

from project.web.browsers import is_for_fragment
from project.web.local import local_path


def button_or_back(
    request: HttpRequest, template: str, context: dict[str, Any], *, fallback: str
) -> HttpResponse:
    back = local_path(request.POST.get("next", "")) or fallback
    if not is_for_fragment(request):
        return HttpResponseRedirect(back)
    response = render(request, template, {**context, "back": back, "is_answer": True})
    response["HX-Trigger"] = "relation-changed"  # A profile then reloads its counts.
    return response
