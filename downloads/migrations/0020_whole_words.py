"""Rewrites stored searches, so that they keep their meaning in the new query language.

Quotation marks used to match inside words, and stars, brackets, commas, AND and NOT were text.
The filter `search` was one such phrase, and it joins the query.
"""

import re
from typing import Any
from urllib.parse import urlencode

from django.db import migrations

OLD_QUOTES = '"“”„＂'
OLD_TOKEN = re.compile(
    rf"(?P<minus>[-－−](?=\S))?"
    rf"(?:[{OLD_QUOTES}](?P<phrase>[^{OLD_QUOTES}]*)[{OLD_QUOTES}]|(?P<word>[^\s{OLD_QUOTES}]+))"
)
OLD_OPERATORS = ("OR", "ＯＲ")
OPERATOR = "(?<![A-Za-z])(?:AND|OR|NOT|ＡＮＤ|ＯＲ|ＮＯＴ)(?![A-Za-z])"
ESCAPED = re.compile(rf"[\\*＊{OLD_QUOTES}«»「」『』]")
NEEDS_QUOTES = re.compile(rf"{ESCAPED.pattern}|[()（）,，、；،؛]|{OPERATOR}")
NO_STAR_NEEDED = re.compile(r"[\s\u3040-\u30ff\u3400-\u9fff]")


def rewritten(query: str) -> str:
    if sum(map(query.count, OLD_QUOTES)) % 2:  # It was never valid, and must not become so.
        return f'{_anywhere(query)} "'
    return " ".join(map(_token, OLD_TOKEN.finditer(query)))


def _token(token: re.Match[str]) -> str:
    word = token["word"]
    if word and (token[0] in OLD_OPERATORS or not NEEDS_QUOTES.search(word)):
        return token[0]
    return (token["minus"] or "") + _anywhere(word or token["phrase"])


def _anywhere(text: str) -> str:
    """A phrase with both ends open. One that ends in a star has no word to end."""
    start, end = (
        "" if not each or each in "*＊" or NO_STAR_NEEDED.match(each) else "*"
        for each in (text[:1], text[-1:])
    )
    escaped = ESCAPED.sub(r"\\\g<0>", text)
    return f'"{start}{escaped}{end}"'


def rewrite_searches(apps: Any, schema_editor: Any) -> None:
    _rewrite_downloads(apps)
    _rewrite_mail_queries(apps)


def rewrite_filters(filters: dict[str, Any]) -> None:
    filters.pop("exact_spelling", None)
    query, phrase = filters.get("query") or "", filters.pop("search", None) or ""
    if isinstance(query, str) and (query or phrase):
        filters["query"] = f"{rewritten(query)} {phrase and _anywhere(str(phrase))}".strip()


def _rewrite_downloads(apps: Any) -> None:
    for kind in ("DownloadTask", "Batch"):
        works = apps.get_model("downloads", kind).objects
        filtered = works.filter(task_conditions__has_any_keys=["filters", "fixed_filters"])
        for pk, conditions in list(filtered.values_list("pk", "task_conditions")):
            fixed = conditions.get("fixed_filters")
            for filters in [conditions.get("filters"), *(fixed if isinstance(fixed, list) else [])]:
                if isinstance(filters, dict):
                    rewrite_filters(filters)
            works.filter(pk=pk).update(task_conditions=conditions)


def _rewrite_mail_queries(apps: Any) -> None:
    watches = apps.get_model("downloads", "Watch").objects
    for pk, query in list(watches.exclude(mail_query="").values_list("pk", "mail_query")):
        watches.filter(pk=pk).update(mail_query=rewritten(query))
    for notice in apps.get_model("downloads", "Notice").objects.filter(topic="digests"):
        if old := notice.facts.get("query"):
            new = rewritten(old)
            path = notice.facts["path"].replace(urlencode({"q": old}), urlencode({"q": new}))
            notice.facts |= {"query": new, "path": path}
            notice.save(update_fields=["facts"])


class Migration(migrations.Migration):
    dependencies = [("downloads", "0019_quick_and_gaps")]

    operations = [
        # All or nothing on MariaDB too, since a second run would make text of the stars.
        migrations.RunPython(rewrite_searches, atomic=True),
    ]
