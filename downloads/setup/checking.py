"""Tries a key and a proxy with one request, and says what a person can do about the answer."""

from dataclasses import dataclass

from django.contrib import messages
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from downloads.slices.api_use import connect
from downloads.youtube.errors import ApiError, BadKey, QuotaExceeded, Unreachable
from downloads.youtube.proxies import Origin, Proxy
from project.api_key import Credentials


class Finding:
    """What a check can find, each as the sentence that a person is told."""

    WORKS = _("The key works.")
    NO_QUOTA = _(
        "The key is right, but its project has no quota left today. Fetching begins when "
        "that is renewed, at midnight Pacific time."
    )

    UNKNOWN_KEY = _(
        "Google does not know this key, or it has expired. Copy all of it again from "
        "Credentials. A new key can take a few minutes to work."
    )
    API_OFF = _(
        "The key is right, but YouTube Data API v3 is not enabled in its project. Enable it, "
        "wait a minute, and try again."
    )
    OTHER_APIS = _(
        "This key is restricted to other APIs. Open it under Credentials, and add YouTube "
        "Data API v3 to its API restrictions."
    )
    OTHER_ADDRESSES = _(
        "This key is restricted to other IP addresses. Open it under Credentials, and add "
        "the public address of this computer, or of its proxy."
    )
    OTHER_APPS = _(
        "This key is restricted to websites or phone apps. Open it under Credentials, and "
        "set its application restrictions to None or to IP addresses."
    )
    PROJECT_CLOSED = _(
        "This key's project is suspended or deleted. Look for Google's notice in the Cloud console."
    )

    NO_CONNECTION = _(
        "This computer cannot reach Google, so the key was not checked. Check the "
        "connection. If your browser reaches Google through a proxy, enter that here."
    )
    NO_WAY_THROUGH_PROXY = _(
        "Google could not be reached through the proxy, so the key was not checked. See "
        "that the proxy is running and connected, and that its HTTP port is given with "
        "http://, or its SOCKS port with socks5h://."
    )
    OTHER_PROGRAMS_PROXY = _(
        "Google could not be reached through the proxy that HTTPS_PROXY names on this "
        "computer. Enter a working proxy here, or the word direct to use none."
    )
    SYSTEMS_PROXY = _(
        "Google could not be reached through the proxy in this computer's system settings. "
        "See that it is running, or enter another here, or the word direct to use none."
    )
    LOCAL_LOOKUP = _(
        "Google could not be reached through the SOCKS proxy. With socks5://, this computer "
        "looks up Google's address itself, and some networks give a false one. Enter the proxy "
        "here with socks5h://, and see that it is running."
    )
    UNUSABLE_PROXY = _(
        "The proxy that is set cannot be used. Enter one here that begins with http://, "
        "https://, socks5:// or socks5h://, or the word direct to use none."
    )
    PROXY_PASSWORD = _(
        "The proxy wants a name and password, or refuses these. Write it as "
        "http://name:password@host:port or socks5h://name:password@host:port."
    )
    CERTIFICATE = _(
        "Google's certificate could not be verified, so the key was not sent. Check this "
        "computer's date, and whether a proxy or a virus scanner opens secure connections. "
        "With Python from python.org on a Mac, run its Install Certificates command."
    )
    NOT_GOOGLE = _(
        "Something answered, but not as YouTube's API does. It may be a network's sign-in "
        "page, a filter or the proxy."
    )
    NO_VERDICT = _(
        "YouTube gave no clear answer, so the key was not checked. Try again in a minute."
    )


KEY_FINDINGS = {
    "SERVICE_DISABLED": Finding.API_OFF,
    "accessNotConfigured": Finding.API_OFF,
    "API_KEY_SERVICE_BLOCKED": Finding.OTHER_APIS,
    "API_KEY_IP_ADDRESS_BLOCKED": Finding.OTHER_ADDRESSES,
    "API_KEY_HTTP_REFERRER_BLOCKED": Finding.OTHER_APPS,
    "API_KEY_ANDROID_APP_BLOCKED": Finding.OTHER_APPS,
    "API_KEY_IOS_APP_BLOCKED": Finding.OTHER_APPS,
    "CONSUMER_SUSPENDED": Finding.PROJECT_CLOSED,
    "CONSUMER_INVALID": Finding.PROJECT_CLOSED,
}
PROXY_FINDINGS = {
    Origin.STORED: Finding.NO_WAY_THROUGH_PROXY,
    Origin.ENVIRONMENT: Finding.OTHER_PROGRAMS_PROXY,
    Origin.SYSTEM: Finding.SYSTEMS_PROXY,
}


@dataclass(frozen=True)
class Verdict:
    finding: Promise
    units: int
    error: str = ""  # One technical line, which holds no secret.

    @property
    def is_usable(self) -> bool:
        return self.finding in (Finding.WORKS, Finding.NO_QUOTA)

    @property
    def level(self) -> int:
        return messages.SUCCESS if self.finding == Finding.WORKS else messages.WARNING


def check(credentials: Credentials) -> Verdict:
    with connect(credentials) as client:
        try:
            client.probe()
        except ApiError as error:
            return Verdict(_finding_for(error, client.proxy), client.units, str(error))
        return Verdict(Finding.WORKS, client.units)


def _finding_for(error: ApiError, proxy: Proxy | None) -> Promise:
    match error:
        case QuotaExceeded():
            return Finding.NO_QUOTA
        case ApiError(reason="notJson" | "badBody"):
            return Finding.NOT_GOOGLE
        case ApiError(reason="proxyPassword"):
            return Finding.PROXY_PASSWORD
        case ApiError(reason="badProxy"):
            return Finding.UNUSABLE_PROXY
        case BadKey():
            return KEY_FINDINGS.get(error.reason, Finding.UNKNOWN_KEY)
        case Unreachable():
            return _why_unreachable(error, proxy)
    return Finding.NO_VERDICT


def _why_unreachable(error: Unreachable, proxy: Proxy | None) -> Promise:
    # This comes first, since a false address often leads to somebody else's certificate.
    if proxy and proxy.scheme == "socks5":
        return Finding.LOCAL_LOOKUP
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return Finding.CERTIFICATE
    return PROXY_FINDINGS[proxy.origin] if proxy else Finding.NO_CONNECTION
