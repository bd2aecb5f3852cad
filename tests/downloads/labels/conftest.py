import pytest

from downloads.labels import codebooks
from social import services
from tests.downloads.api.conftest import script  # noqa: F401 - a fixture
from tests.downloads.comments.conftest import client  # noqa: F401 - a fixture
from tests.downloads.comments.pages import comment, stored_task


@pytest.fixture
def task(owner):
    """The threads c0 to c5, the first with the reply r0. Everyone may open it."""
    first, *others = (
        comment(f"c{n}", f"text {n}", f"2024-03-0{9 - n}", f"@p{n}") for n in range(6)
    )
    made = stored_task(
        owner, [first, comment("r0", "a reply", "2024-03-10")], *others, format="jsonl"
    )
    services.share(made, "EVERYONE")
    return made


@pytest.fixture
def study(owner, friend):
    labels = [{"name": "Pro", "definition": "In favour."}, {"name": "Con"}, {"name": "Other"}]
    return codebooks.create_with(owner, labels, ["friend"], name="Study", takes_one=True)
