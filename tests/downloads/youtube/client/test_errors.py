import json
import traceback

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from downloads.demo.standin import FakeVideo
from downloads.demo.standin.messages import error_response, json_response
from downloads.youtube import errors
from downloads.youtube.client import Client
from tests.standin import Fault, Response

from .conftest import BUSY, KEY, NO_WAITS, VIDEO

FINAL = [
    (Fault.QUOTA_EXCEEDED, errors.QuotaExceeded, 403, "quotaExceeded"),
    (Fault.DAILY_LIMIT, errors.QuotaExceeded, 403, "dailyLimitExceeded"),
    (Fault.DAILY_LIMIT_429, errors.QuotaExceeded, 429, "rateLimitExceeded"),
    (Fault.KEY_INVALID, errors.BadKey, 400, "API_KEY_INVALID"),
    (Fault.KEY_INVALID_LEGACY, errors.BadKey, 400, "keyInvalid"),
    (Fault.KEY_BLOCKED, errors.BadKey, 403, "API_KEY_SERVICE_BLOCKED"),
    (Fault.KEY_MISSING, errors.BadKey, 403, "forbidden"),
    (Fault.SERVICE_DISABLED, errors.BadKey, 403, "SERVICE_DISABLED"),
    (Fault.ACCESS_NOT_CONFIGURED, errors.BadKey, 403, "accessNotConfigured"),
    (Fault.UNAUTHORIZED, errors.BadKey, 401, "authError"),
    (Fault.PROJECT_SUSPENDED, errors.BadKey, 403, "CONSUMER_SUSPENDED"),
    (Fault.COMMENT_NOT_FOUND, errors.ThreadDeleted, 404, "commentNotFound"),
]
PASSING = [
    Fault.SERVER_ERROR,
    Fault.TOO_MANY_REQUESTS,
    Fault.RATE_LIMIT,
    Fault.USER_RATE_LIMIT,
    Fault.PROCESSING_FAILURE,
    Fault.CUT_CONNECTION,
    Fault.CUT_BODY,
    Fault.NOT_JSON,
    Fault.WRONG_SHAPE,
    Response(403, b"<h1>Forbidden</h1>"),
    Response(500, b"{}"),
    Response(200, b""),
    Response(200, b"{}"),
    Response(200, b"[]"),
    Response(200, b'{"items": [{"id": "only an id"}]}'),
]


@pytest.mark.parametrize(("fault", "kind", "status", "reason"), FINAL)
def test_final_errors_are_not_retried(api, client, fault, kind, status, reason):
    api.inject(fault)
    with pytest.raises(kind, match=f"^HTTP {status} {reason}: ") as caught:
        client.replies(BUSY.comment.id)
    assert (caught.value.status, caught.value.reason, api.count()) == (status, reason, 1)
    assert client.units == (0 if kind in (errors.BadKey, errors.QuotaExceeded) else 1)


def test_a_401_is_a_bad_key_whatever_its_body(api, client):
    api.inject(Response(401, b"<h1>Unauthorized</h1>"))
    with pytest.raises(errors.BadKey):
        client.threads(VIDEO.id)


@pytest.mark.parametrize("fault", PASSING)
def test_passing_faults_are_retried(api, client, fault):
    api.inject(fault, times=4)
    assert len(client.threads(VIDEO.id).threads) == 100
    assert client.units == api.count() == 5


@pytest.mark.parametrize("fault", PASSING)
def test_passing_faults_are_raised_when_the_retries_end(api, client, fault):
    api.inject(fault, times=5)
    with pytest.raises(errors.Transient) as caught:
        client.threads(VIDEO.id)
    assert type(caught.value) is errors.Transient


@pytest.mark.parametrize("fault", [Fault.STALL, Fault.TRICKLE, Fault.TRICKLE_HEADERS])
def test_a_response_that_never_ends_times_out_and_costs_a_unit(api, fault):
    api.inject(fault)
    with Client(api.url, KEY, retry_waits=(), timeout=0.2) as client:
        with pytest.raises(errors.Transient) as caught:
            client.threads(VIDEO.id)
        assert (caught.value.reason, client.units) == ("timeout", 1)


@pytest.mark.parametrize(
    ("option", "method", "code"),
    [
        ("comments_off", "threads", "comments_disabled"),
        ("members_only", "threads", "members_only"),
        ("private", "threads", "video_not_found"),
        ("private", "video", "video_not_found"),
        ("private", "playlist_page", "playlist_not_found"),
    ],
)
def test_unavailable_things_say_why(api, client, option, method, code):
    api.add(FakeVideo("video000002", **{option: True}))
    with pytest.raises(errors.Unavailable) as caught:
        getattr(client, method)("video000002")
    assert (caught.value.code, client.units) == (code, 1)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (Fault.UNKNOWN_REASON, "somethingNew"),
        (error_response(403, "forbidden", "No.", detail="NEW_DETAIL"), "NEW_DETAIL"),
        (json_response({"error": {"code": 403}}, 403), "unknown"),
    ],
)
def test_other_reasons_fail_after_a_few_retries(api, client, fault, reason):
    api.inject(fault, times=None)
    with pytest.raises(errors.Unexpected) as caught:
        client.threads(VIDEO.id)
    assert (caught.value.status, caught.value.reason, client.units) == (403, reason, 3)


def test_a_daily_limit_may_be_named_only_in_the_details():
    detail = {"reason": "RATE_LIMIT_EXCEEDED", "metadata": {"quota_limit": "defaultPerDay"}}
    body = json.dumps({"error": {"details": [detail]}}).encode()
    assert type(errors.error_for(429, body)) is errors.QuotaExceeded


def test_an_echoed_key_is_hidden(api, client):
    api.inject(error_response(403, KEY, f"Key\n{KEY} is suspended. {KEY * 50}"), times=None)
    with pytest.raises(errors.Unexpected, match=r"Key \[hidden\] is suspended") as caught:
        client.probe()
    assert KEY[:8] not in "".join(traceback.format_exception(caught.value)) + caught.value.reason


@pytest.mark.parametrize("key", ["wrong", "", "two\nlines", "“quoted”"])
def test_any_wrong_key_is_a_bad_key(api, key):
    with Client(api.url, key, retry_waits=NO_WAITS) as client, pytest.raises(errors.BadKey):
        client.threads(VIDEO.id)


def test_a_probe_asks_once(api, client):
    api.inject(Fault.SERVER_ERROR)
    with pytest.raises(errors.Transient):
        client.probe()
    client.probe()
    assert api.count("videos") == api.count() == 2


NAMES = st.sampled_from(["error", "errors", "details", "reason", "message"])
DOCUMENTS = st.recursive(
    st.none() | st.integers() | st.text() | st.sampled_from(sorted(errors.KINDS)),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, database=None)
@given(st.integers(300, 599), DOCUMENTS)
def test_any_body_becomes_an_error_of_one_line(status, document):
    error = errors.error_for(status, json.dumps({"error": document}).encode())
    assert error.status == status
    assert str(error).isprintable()


@pytest.mark.parametrize("reason", ["rateLimitExceeded", "userRateLimitExceeded", "somethingNew"])
def test_a_403_that_names_a_daily_limit_is_the_end_of_quota(api, client, reason):
    message = "Quota exceeded for quota metric 'Queries' and limit 'Queries per day'."
    api.inject(error_response(403, reason, message), times=None)
    with pytest.raises(errors.QuotaExceeded):
        client.threads(VIDEO.id)
    assert api.count() == 1


@pytest.mark.parametrize(
    ("reason", "message", "kind"),
    [
        ("rateLimitExceeded", "Exceeded the limit 'Queries per minute'.", errors.Transient),
        ("commentsDisabled", "The video per-day_vlo has disabled comments.", errors.Unavailable),
        ("accessNotConfigured", "Enable the API in the project daily-digest.", errors.BadKey),
    ],
)
def test_another_403_keeps_its_meaning(api, client, reason, message, kind):
    api.inject(error_response(403, reason, message), times=None)
    with pytest.raises(kind):
        client.threads(VIDEO.id)
