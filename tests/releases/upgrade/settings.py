"""The upgraded worker's settings: the project's own, with a record of each job that succeeds."""

from project.settings import *  # noqa: F403
from project.settings import Q_CLUSTER

Q_CLUSTER["save_limit"] = 0
