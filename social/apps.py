from typing import Any

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from project.signals import demo_starting


class SocialConfig(AppConfig):
    name = "social"
    verbose_name = _("Social")

    def ready(self) -> None:
        from social import signals  # noqa: F401

        demo_starting.connect(_seed_demo)


def _seed_demo(**signal: Any) -> None:
    from social.demo import seed_once

    seed_once()
