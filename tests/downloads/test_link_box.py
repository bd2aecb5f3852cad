def test_a_refused_paste_is_back_in_its_box_unless_it_is_huge(owner, signed_in):
    client = signed_in(owner)
    assert "soup &amp; stew" in client.post("/", {"links": "soup & stew"}).text
    page = client.post("/", {"links": ('"' * 1_000 + "\n") * 2_000}).text
    assert ("No YouTube link found" in page, len(page) < 100_000) == (True, True)
