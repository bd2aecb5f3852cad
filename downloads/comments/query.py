"""Which of a task's comments a request asks for."""

from dataclasses import asdict, dataclass, replace
from typing import Self
from urllib.parse import urlencode

from django.http import QueryDict

from downloads.comments.forms import FilterForm
from downloads.models import DownloadTask
from downloads.models.conditions import Conditions, Order


@dataclass(frozen=True)
class Query:
    form: FilterForm
    conditions: Conditions  # The task's own, with the order and the filters that were asked for.
    params: dict[str, str]  # What asks for the same again.

    @classmethod
    def of(cls, task: DownloadTask, data: QueryDict) -> Self:
        """Any field of the form replaces all of the task's own filters."""
        own, orders = own_conditions(task), _orders(task)
        order = next(each for each in (data.get("sort"), own.order, "time") if each in orders)
        conditions = replace(own, order=str(order))
        if not data.keys() & FilterForm.base_fields:
            initial = asdict(own.filters) | {"sort": order}
            return cls(FilterForm(orders, initial=initial), conditions, {})
        params = {name: str(data[name]) for name in FilterForm.base_fields if data.get(name)}
        params["sort"] = conditions.order
        form = FilterForm(orders, data=params)
        if form.is_valid():
            conditions = replace(conditions, filters=form.filters())
        return cls(form, conditions, params)

    @property
    def is_valid(self) -> bool:
        return not self.form.errors

    @property
    def string(self) -> str:
        return urlencode(self.params)


def own_conditions(task: DownloadTask) -> Conditions:
    return task.valid_conditions or Conditions()


def _orders(task: DownloadTask) -> list[Order]:
    is_ranked = task.snapshot and task.snapshot.relevance
    offers_ranking = is_ranked and not own_conditions(task).scope.has_cutoff
    return [order for order in Order if offers_ranking or order != Order.RELEVANCE]
