"""Holds the manual's links and paths to the repository. test_reference.py checks its tables."""

import re
from pathlib import Path

import pytest

from tests.releases import history

ROOT = Path(__file__).parents[2]
CHANGELOG = ROOT / "CHANGELOG.md"
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/**/*.md"), CHANGELOG])

CODE_BLOCK = re.compile(r"^ *```.*?^ *```", re.M | re.S)
CODE_SPAN = re.compile(r"`([^`]+)`")
RELATIVE_LINK = re.compile(r"\]\((?![a-z]+:)([^)\s]+)\)")
HEADING = re.compile(r"^#+ (.+)", re.M)
SOURCE_PATH = re.compile(r"(?<![\w./-])(?:downloads|project|social|tests|threadsheet)/[\w./*-]*")

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose_of(page):
    return CODE_BLOCK.sub("", page.read_text("utf-8"))


def anchors_of(page):
    """As GitHub makes them."""
    headings = HEADING.findall(prose_of(page))
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def resolves(link, page):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


@every_page
def test_its_links_resolve(page):
    links = RELATIVE_LINK.findall(prose_of(page))
    assert [link for link in links if not resolves(link, page)] == []


@every_page
def test_the_paths_that_it_names_exist(page):
    paths = SOURCE_PATH.findall(" ".join(CODE_SPAN.findall(prose_of(page))))
    assert [path for path in paths if not any(ROOT.glob(path))] == []


def test_the_readme_links_to_every_page():
    linked = {ROOT / link for link in RELATIVE_LINK.findall(prose_of(ROOT / "README.md"))}
    assert set(ROOT.glob("docs/**/*.md")) <= linked


def test_the_changelog_has_each_release_newest_first():
    unreleased, *releases = re.findall(r"^## (.+)", prose_of(CHANGELOG), re.M)
    commits = [commit[:7] for commit in reversed(history.COMMITS.values())]
    assert (unreleased, CODE_SPAN.findall(" ".join(releases))) == ("Unreleased", commits)


def test_the_chinese_quick_start_names_buttons_as_the_site_does():
    catalog = (ROOT / "project/locale/zh_Hans/LC_MESSAGES/django.po").read_text("utf-8")
    bold = set(re.findall(r"\*\*(.+?)\*\*", prose_of(ROOT / "README.zh.md")))
    assert {each for each in bold if f'msgstr "{each}"' not in catalog} == {"简体中文"}


def test_the_guide_names_buttons_as_the_site_does():
    """A name may be the start of a longer one."""
    catalog = (ROOT / "project/locale/zh_Hans/LC_MESSAGES/django.po").read_text("utf-8")
    bold = set(re.findall(r"\*\*(.+?)\*\*", prose_of(ROOT / "docs/guide.md")))
    assert {
        each for each in bold if not re.search(f'^(msgid )?"{each}[":,]', catalog, re.M)
    } == set()
