"""A person's codebooks: their list, and the page that changes one."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from downloads.forms import refusing
from downloads.labels import codebooks, marking
from downloads.labels.forms import CodebookForm, LabelForm, MemberForm, SettingsForm
from downloads.models import Coder, Mark, Memberships
from downloads.refusals import LabelRefusal, Refused
from downloads.views.labelling import number_in
from project.accounts.people import person

BULKS_SHOWN = 5


def overview(request: HttpRequest) -> HttpResponse:
    form, user = CodebookForm(request.POST or None), person(request)
    with refusing(form):
        if form.is_valid():
            return redirect(codebooks.create(user, **form.cleaned_data))
    memberships = Memberships(user.pk)
    rows = [(each, memberships.members(each)) for each in memberships.codebooks]
    return render(request, "downloads/labels/codebooks.html", {"rows": rows, "form": form})


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    memberships, own = _place_or_404(request, pk)
    codebook, user = own.codebook, person(request)
    if request.method == "POST" and not own.is_owner:
        messages.error(request, LabelRefusal.OWNER_ONLY.label)
        return redirect(codebook)
    # The page has a form for each thing that can be changed. The button says which was sent.
    actions: dict[str, Callable[..., object]] = {
        "settings": lambda **_all: codebooks.change(user, pk, **all_forms["settings"].changes),
        "member": lambda member: codebooks.add_member(user, pk, member),
        "new": lambda **fields: codebooks.save_label(user, pk, **fields),
    }

    def form(kind: Callable[..., Any], name: str, /, **initial: object) -> Any:
        data = request.POST if request.POST.get("save") == name else None
        return kind(data, initial=initial, auto_id=f"{name}_%s")

    all_forms = {
        "settings": form(SettingsForm, "settings", **forms.model_to_dict(codebook)),
        "member": form(MemberForm, "member"),
        "new": form(LabelForm, "new", colour=codebooks.next_colour(codebook)),
    }
    for label in codebook.labels.all():
        name = f"label-{label.pk}"
        all_forms[name] = form(LabelForm, name, **forms.model_to_dict(label))
        actions[name] = partial(codebooks.save_label, user, pk, label.pk)
    for name, each in all_forms.items():
        with refusing(each):
            if each.is_valid():
                actions[name](**each.cleaned_data)
                messages.success(request, _("Saved."))
                return redirect(f"{codebook.get_absolute_url()}{'#new-label' * (name == 'new')}")
    if request.method == "POST" and request.POST.get("save") not in all_forms:
        messages.error(request, LabelRefusal.LABEL_GONE.label)
    uses = dict(
        memberships.marks.filter(label__codebook=pk).values_list("label").annotate(Count("pk"))
    )
    coded = Mark.objects.filter(label__in=codebook.choices, is_settled=False).values_list("coder")
    progress = dict(coded.annotate(Count("comment", distinct=True)))
    context = {
        "codebook": codebook,
        "own": own,
        "forms": all_forms,
        "labels": [
            (e, uses.get(e.pk, 0), all_forms[f"label-{e.pk}"]) for e in codebook.labels.all()
        ],
        "members": [(each, progress.get(each.pk, 0)) for each in memberships.members(codebook)],
        "bulks": marking.bulks(memberships, codebook)[:BULKS_SHOWN],
    }
    return render(request, "downloads/labels/codebook.html", context)


def delete(request: HttpRequest, pk: int, label_pk: int | None = None) -> HttpResponse:
    """It asks again if more has been labelled since the page said what would go."""
    memberships, own = _place_or_404(request, pk)
    codebook, label = own.codebook, memberships.labels.get(label_pk or 0)
    if not own.is_owner:
        raise Http404
    if label_pk and not (label and label.codebook_id == pk):
        return redirect(codebook)  # Another tab has deleted it.
    # While it is blind, the count of one label would tell what the others have chosen.
    marks = (
        memberships.marks.filter(label=label)
        if label
        else Mark.objects.filter(label__in=codebook.choices)
    )
    uses, notes = marks.count(), 0 if label else codebook.notes.count()
    if request.method == "POST" and uses + notes <= number_in(request, "said"):
        try:
            if label:
                codebooks.delete_label(person(request), label)
            else:
                codebooks.delete(person(request), pk)
        except Refused as refusal:
            messages.warning(request, str(refusal))
        else:
            messages.success(request, _("Deleted."))
        return redirect(codebook if label else "codebooks")
    context = {"codebook": codebook, "label": label, "uses": uses, "notes": notes}
    return render(request, "downloads/labels/delete.html", context)


@require_POST
def remove_member(request: HttpRequest, pk: int) -> HttpResponse:
    _memberships, own = _place_or_404(request, pk)
    try:
        codebooks.remove_member(person(request), pk, coder_id := number_in(request, "coder"))
    except Refused as refusal:
        messages.warning(request, str(refusal))
        return redirect(own.codebook)
    messages.success(
        request,
        _("Their labels stay in the codebook.")
        if coder_id != own.pk
        else _("You have left the codebook. Your labels stay in it."),
    )
    return redirect("codebooks" if coder_id == own.pk else own.codebook)


def _place_or_404(request: HttpRequest, pk: int) -> tuple[Memberships, Coder]:
    if pk not in (memberships := Memberships(request.user.pk)).own:
        raise Http404
    return memberships, memberships.own[pk]
