"""Reading and using the console as a browser does."""

import html
import re

from django.contrib.auth.models import Permission, User
from django.utils.html import strip_tags

TASKS = "/admin/downloads/downloadtask/"
BATCHES = "/admin/downloads/batch/"
LOG = "/admin/admin/logentry/"
CHINESE = {"Accept-Language": "zh-CN"}
REFRESH = {"HX-Request": "true"}


def words_of(page, tag, id):
    inside = re.search(rf'<{tag} id="{id}".*?</{tag}>', page.text, re.S)[0]
    return " ".join(html.unescape(strip_tags(inside.replace("<", " <"))).split())


def panel(client, id, url=TASKS):
    return words_of(client.get(url), "section", id)


def row(client, work, url=TASKS):
    return words_of(client.get(url), "tr", f"row-{work.pk}")


def listed(client, url=TASKS, headers=None, **query):
    page = client.get(url, query or None, headers=headers)
    return [int(pk) for pk in re.findall(r'<tr id="row-(\d+)"', page.text)]


def hidden_fields(page, form):
    inside = re.search(rf'<form id="{form}".*?</form>', page.text, re.S)[0]
    inside = re.sub("<noscript>.*?</noscript>", "", inside, flags=re.S)
    return dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', inside))


def act(client, action, chosen, url=TASKS, headers=None, **fields):
    fields |= {"action": action, "_selected_action": [each.pk for each in chosen]}
    return client.post(url, fields, follow=True, headers=headers)


def staff_who_may(*prefixes):
    person = User.objects.create_user("junior", password="a password", is_staff=True)
    for prefix in prefixes:
        person.user_permissions.add(*Permission.objects.filter(codename__startswith=prefix))
    return person
