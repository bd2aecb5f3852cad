"""The demo's stand-in API, with a key, a quota, a log of requests and faults to inject."""

from downloads.demo.standin.messages import Response
from tests.standin.faults import Fault
from tests.standin.service import StandIn

__all__ = ["Fault", "Response", "StandIn"]
