"""The reply network as GraphML and as an edge list, read back by networkx and igraph."""

import json
from collections import Counter, defaultdict
from dataclasses import replace
from io import BytesIO
from itertools import combinations
from zipfile import ZipFile

import igraph
import networkx as nx
import pytest

from downloads import limits, queue
from downloads.demo.standin import ChangingVideo
from downloads.labels import codebooks
from downloads.models import Status
from downloads.models.conditions import Filters
from downloads.refusals import Refused
from project import derived_data
from tests.downloads.api.conftest import Script
from tests.downloads.commands import run
from tests.downloads.comments.pages import UPLOADER, comment, stored_task, visit
from tests.downloads.files.steps import member, table
from tests.downloads.labels.steps import give
from tests.downloads.refreshing.steps import refreshed, thread_id
from tests.helpers import add_video, content_of, exported, reloaded, submit, work_off

ANN, BO, CY = "UCann", "UCbo", "UCcy"


@pytest.fixture(autouse=True)
def _may_derive(site):
    derived_data.store(allowed=True)


def by(name, id, text="text", minute=0, **options):
    options.setdefault("channel", f"UC{name}")
    return comment(id, text, f"2024-03-09T12:{minute:02}:00", f"@{name}", **options)


@pytest.fixture
def talk(owner):
    return stored_task(
        owner,
        [
            by("ann", "a", likes=5),
            by("bo", "a.1", "so true", 1, likes=2),
            by("cy", "a.2", "@bo not true", 2),
            by("bo", "a.3", "@cy true enough", 3),
            by("bo", "a.4", "one more", 4),
            by("cy", "a.5", "@stranger hello", 5),
        ],
        by("owner", "b", channel=UPLOADER),
    )


def file_of(task, **conditions):
    made = queue.submit_file(task.user, task, replace(task.conditions, **conditions))
    work_off()
    return reloaded(made)


@pytest.fixture
def read(tmp_path):
    """Return networkx's graph, once igraph has read the same from the file."""

    def read(work):
        (path := tmp_path / "network.graphml").write_bytes(content_of(work))
        graph, other = nx.read_graphml(path), igraph.Graph.Read_GraphML(str(path))
        assert graph.is_directed() == other.is_directed() is True
        assert {v["id"]: v["label"] for v in other.vs} == dict(graph.nodes(data="label"))
        ends = ((e.source_vertex["id"], e.target_vertex["id"], e["weight"]) for e in other.es)
        assert sorted(ends) == sorted(graph.edges(data="weight"))
        return graph

    return read


def edges(graph):
    return sorted(graph.edges(data="weight"))


def listed(work, name):
    return sorted((e["source"], e["target"], int(e["weight"])) for e in table(work, name))


def test_edges_go_from_who_replied_to_whom_they_answered(talk, read):
    graph = read(file_of(talk, format="graphml"))
    assert edges(graph) == [(BO, ANN, 2), (BO, CY, 1), (CY, BO, 1)]
    assert graph.nodes[BO] == {
        "label": "@bo",
        "comments": 3,
        "replies_written": 3,
        "replies_received": 1,
        "likes": 2,
        "videos": 1,
        "is_uploader": False,
    }
    assert (graph.nodes[UPLOADER]["is_uploader"], graph.degree[UPLOADER]) == (True, 0)
    assert (graph.graph["status"], graph.graph["unmatched_replies"]) == ("complete", 1)
    assert json.loads(graph.graph["threadsheet"])["row_count"] == 7
    assert listed(file_of(talk, format="zip"), "reply_network.csv") == edges(graph)


def test_whoever_the_filters_leave_out_is_not_named(talk, read):
    filters = Filters(query="true")
    work = file_of(talk, format="graphml", filters=filters)
    assert edges(read(work)) == [(BO, CY, 1), (CY, BO, 1)]
    assert b"ann" not in content_of(work).replace(b"channel", b"")
    assert "ann" not in member(file_of(talk, format="zip", filters=filters), "reply_network.csv")


def test_pseudonyms_give_the_same_shape_and_join_with_the_comments(talk, owner, read):
    work, package = (file_of(talk, format=e, pseudonyms_of=owner.pk) for e in ("graphml", "zip"))
    graph = read(work)
    assert sorted(weight for *_, weight in edges(graph)) == [1, 1, 2]
    people = {each["author_channel_id"]: each["author"] for each in table(package)}
    assert dict(graph.nodes(data="label")) == people
    everything = content_of(work).decode() + member(package, "reply_network.csv")
    assert not [each for each in (ANN, BO, CY, "@bo", UPLOADER) if each in everything]


def test_names_with_control_characters_stay_readable_and_apart(owner, read):
    names = ["a\0b", "a\x0bb", '<a>&"', "a\r\nb\t", "\uffff😀", "]]>"]
    replies = [by(name, f"a.{n}", minute=n, channel="") for n, name in enumerate(names, 1)]
    task = stored_task(owner, [by("ann", "a"), *replies])
    graph = read(file_of(task, format="graphml"))
    labels = [graph.nodes[each]["label"] for each in graph.predecessors(ANN)]
    assert sorted(labels) == sorted(
        ["@a\ufffdb", "@a\ufffdb", '@<a>&"', "@a\r\nb\t", "@\ufffd😀", "@]]>"]
    )
    pairs = listed(file_of(task, format="zip"), "reply_network.csv")
    assert pairs == sorted((f"@{name}", ANN, 1) for name in names)
    ours = nx.DiGraph()
    ours.add_weighted_edges_from(pairs)
    theirs = igraph.Graph.TupleList(pairs, directed=True, weights=True)
    assert ours.in_degree[ANN] == theirs.vs.find(ANN).indegree() == len(names)


def test_a_row_for_each_coder_counts_its_comment_once(talk, owner, friend, read):
    book = codebooks.create_with(owner, [{"name": "Pro"}], ["friend"], name="Study")
    for coder in (owner, friend):
        give(coder, "Pro", talk, "a", "a.1")
    package = file_of(talk, format="zip", label_columns=(book.pk,), per_coder=True)
    assert len(table(package)) == 9
    assert listed(package, "reply_network.csv") == [(BO, ANN, 2), (BO, CY, 1), (CY, BO, 1)]


def test_removed_comments_and_empty_files_give_no_people(api, owner, read):
    api.add(video := ChangingVideo("testVideo01", 5))
    exported(owner, video)
    video.remove(thread_id(video, 2))
    assert not read(refreshed(owner, video, changes=True, format="graphml")).nodes


def test_a_batchs_networks_are_those_of_its_comments(batch_of, read):
    package = batch_of(format="zip")
    rows = {each["comment_id"]: each for each in table(package)}
    for each in rows.values():
        each["person"] = each["author_channel_id"] or each["author"]
    answers = Counter(
        (each["person"], rows[each["replying_to"]]["person"])
        for each in rows.values()
        if each["replying_to"]
    )
    people = defaultdict(set)
    for each in rows.values():
        people[each["video_id"]].add(each["person"])
    shared = [(a, b, len(people[a] & people[b])) for a, b in combinations(sorted(people), 2)]
    assert shared[0][2] > 8, "The people fill more than one byte."
    assert listed(package, "video_network.csv") == shared
    expected = sorted((*pair, count) for pair, count in answers.items())
    assert listed(package, "reply_network.csv") == expected
    assert edges(read(batch_of(format="graphml"))) == expected


def test_too_many_videos_get_no_network_and_the_readme_says_so(batch_of, monkeypatch):
    monkeypatch.setattr(limits, "VIDEOS_PER_NETWORK", 2)
    package = batch_of(format="zip")
    assert "video_network.csv" not in ZipFile(BytesIO(content_of(package))).namelist()
    assert "more than 2." in member(package, "README.md")


def test_without_derived_data_there_is_no_network(api, talk, owner, signed_in, tmp_path):
    client, script, video = signed_in(owner), Script(owner), add_video(api, id="otherVideo1")
    earlier, waiting = file_of(talk, format="graphml"), submit(owner, video, format="graphml")
    assert 'value="graphml"' in visit(client, "/")
    derived_data.store(allowed=False)

    assert 'value="graphml"' not in visit(client, "/") + visit(client, f"/tasks/{talk.pk}/export/")
    for address in ("/", f"/tasks/{talk.pk}/export/"):
        sent = client.post(address, {"links": video.id, "format": "graphml"}, follow=True)
        assert "DERIVED_DATA" in sent.text
    body = {"links": [video.id], "format": "graphml"}
    assert script.refusal("post", "/downloads", body) == (422, "needs_derived_data")
    status, said = run("export", "-o", tmp_path / "a.graphml", video.id)
    assert (status, said.endswith("[needs_derived_data]")) == (2, True)
    with pytest.raises(Refused, match="DERIVED_DATA"):
        queue.refresh(earlier)

    package = file_of(talk, format="zip")
    assert not [e for e in ZipFile(BytesIO(content_of(package))).namelist() if "network" in e]
    assert "DERIVED_DATA" in member(package, "README.md")
    waiting = reloaded(waiting)
    assert (waiting.status, waiting.reason) == (Status.FAILED, "needs_derived_data")
