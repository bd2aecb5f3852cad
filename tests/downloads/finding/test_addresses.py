import pytest

from downloads.links import Kind, Link, find_links


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("https://www.youtube.com/results?search_query=heat+pump", "heat pump"),
        ("m.youtube.com/results?sp=CAI%253D&search_query=%E7%83%AD%E6%B3%B5&app=x", "热泵"),
        ("见 youtube.com/results?search_query=iphone+电池，谢谢", "iphone 电池"),
        ("[a](https://youtube.com/results?search_query=a|b+-c).", "a|b -c"),
        ("youtube.com/results?search_query=AC%2FDC+%22live%22", 'AC/DC "live"'),
        ("youtube.com/results?q=++a+++b", "a b"),
        ("youtube.com/hashtag/heatpump", "#heatpump"),
        ("youtube.com/hashtag/热泵/shorts?si=x", "#热泵"),
        ("youtube.com/results?search_query=wait%2E%2E", "wait.."),
    ],
)
def test_a_search_address_is_a_search_and_its_url_reads_back(text, query):
    link = Link(Kind.SEARCH, query)
    assert find_links(text) == find_links(link.url) == ([link], [])
    assert (link.name, link.tab, link.is_whole_channel) == (query, None, False)


@pytest.mark.parametrize(
    "end", ["results", "hashtag/", "results?search_query=%E7%83", f"results?q={'x' * 201}"]
)
def test_one_without_usable_words_is_refused(end):
    links, [refusal] = find_links(f"youtube.com/{end}")
    assert (links, refusal.code) == ([], "search_page")
