"""The settings of a camera run that belong to neither a camera nor a learner."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from autotelic.errors import InputError
from autotelic.setting import Settings, setting


@dataclass(frozen=True)
class PopulationSettings(Settings):
    """The world models and agents."""

    size: int = setting(2, "World models, and as many agents.", 1, 32, fixed=True)
    cycle: int = setting(
        160, "Frames between one random pairing and the next.", 10, 10**6, fixed=True
    )


@dataclass(frozen=True)
class AlertSettings(Settings):
    """Where alerts go, besides `alerts.jsonl`."""

    webhook: str = setting(
        "", "A URL to post each alert to. It is stored: put a secret one in `AUTOTELIC_WEBHOOK`."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.webhook:
            check_webhook("webhook", self.webhook)
            if "@" in self.webhook or "?" in self.webhook:
                raise InputError(
                    "webhook has a login or a query, and would be stored with the run: put the "
                    "URL in the variable AUTOTELIC_WEBHOOK"
                )


@dataclass(frozen=True)
class FederationSettings(Settings):
    """Sharing world models with other sites."""

    url: str = setting("", "The folder or `s3://BUCKET/PREFIX` at which sites meet.", path=True)
    site: str = setting("", "This site's name there; by default, that of the run's folder.")
    poll: float = setting(10, "Seconds between looks for merged models.", 0.05, 86_400)


def check_webhook(name: str, url: str) -> None:
    """Refuse what is no web address, without printing it."""
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError
    except ValueError:
        raise InputError(f"{name} must be a URL that starts with http:// or https://") from None
