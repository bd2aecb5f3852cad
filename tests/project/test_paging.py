import pytest
from django.contrib.auth.models import User
from django.db import DatabaseError, connection
from django.db.models import Exists, OuterRef, Q

from project.database.index_hints import using_index
from project.paging import Pager
from social.models import Follow


@pytest.fixture
def statements(site):
    """As the database gets them, once every wrapper has had its turn."""
    seen = []
    connection.ensure_connection()  # Opening one sends statements of its own.

    def note(execute, sql, *arguments):
        seen.append(sql)
        return execute(sql, *arguments)

    return seen, lambda: connection.execute_wrapper(note)


def test_pages_hold_every_row_once_across_ties_in_both_directions(site):
    User.objects.bulk_create(User(username=str(n), last_name="abc"[n % 3]) for n in range(20))
    pager = Pager(User.objects.all(), ["-last_name", "pk"], ~Q(username="7"))
    expected = list(User.objects.exclude(username="7").order_by("-last_name", "pk"))
    for each, in_order in [(pager, expected), (pager.reversed(), expected[::-1])]:
        found = each.after(None, 4)
        while more := each.after(each.key_of(found[-1]), 4):
            found += more
        assert found == in_order


def test_the_key_is_the_first_bound_on_its_column(statements):
    seen, watching = statements
    with watching():
        Pager(User.objects.all(), ["pk"], Q(pk__gte=1)).after([5], 1)
    assert seen[0].index(" > ") < seen[0].index(" >= ")


def test_an_index_hint_reaches_the_outer_query_alone_and_only_inside_its_block(statements):
    seen, watching = statements
    back = Follow.objects.filter(follower=OuterRef("target"))
    follows = Follow.objects.filter(Exists(back), follower=1)
    with using_index(Follow, "follow_by_follower"), watching():
        list(follows.all()), list(User.objects.all())
    with watching():
        list(follows.all())
    assert [sql.count("follow_by_follower") for sql in seen] == [1, 0, 0]


def test_the_database_reads_the_hint(site):
    with pytest.raises(DatabaseError, match="no_such_index"), using_index(Follow, "no_such_index"):
        list(Follow.objects.all())
