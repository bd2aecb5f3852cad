import re

import pytest
from django.contrib import admin
from django.utils import translation

from tests.helpers import about_of, add_video, exported
from tools import messages

CHINESE = re.compile("[\u4e00-\u9fff]")
PLACEHOLDERS_AND_TAGS = re.compile(r"%\(\w+\)s|</?\w+")


def last_form(text):
    return text if isinstance(text, str) else text[-1]


def test_every_message_has_a_translation_with_the_same_placeholders():
    wanted, catalog = messages.messages_in_code(), messages.translations()
    assert len(wanted) > 400, "the extraction has stopped finding messages"
    faults = []
    for message in filter(lambda each: each.id, wanted):
        entry = catalog.get(message.id, message.context)
        english, chinese = last_form(message.id), last_form(entry.string) if entry else ""
        marks = [sorted(PLACEHOLDERS_AND_TAGS.findall(text)) for text in (english, chinese)]
        if not chinese or entry.fuzzy or marks[0] != marks[1]:
            faults.append(english)
    assert faults == [], "run make messages, and translate these"


def test_the_compiled_catalogue_is_current():
    assert messages.MO_FILE.read_bytes() == messages.compiled(messages.translations())


@pytest.mark.parametrize("header", ["zh-CN,zh;q=0.9", "zh", "zh-Hans"])
def test_the_browser_chooses_and_the_switch_overrules_it(site, client, header):
    assert "登录" in client.get("/accounts/login/", headers={"Accept-Language": header}).text
    client.post("/language/", {"language": "en"})
    assert "Sign in" in client.get("/accounts/login/", headers={"Accept-Language": header}).text


def test_a_stored_reason_is_told_in_the_readers_language(api, owner, signed_in):
    task = exported(owner, add_video(api, comments_off=True))
    page = signed_in(owner).get(task.get_absolute_url(), headers={"Accept-Language": "zh-CN"})
    assert "这个视频已关闭评论" in page.text


def test_about_is_the_same_in_every_language(api, owner):
    with translation.override("zh-hans"):
        task = exported(owner, add_video(api), format="xlsx", replies=False)
    assert about_of(task)["Conditions"] == "no replies"


def test_the_admin_names_every_model_in_chinese():
    with translation.override("zh-hans"):
        names = [str(model._meta.verbose_name_plural) for model in admin.site._registry]
    assert [name for name in names if not CHINESE.search(name)] == []
