"""Interest models: what to try next. Each works on goals and on parameters alike."""

from pkgutil import resolve_name

from autotelic.learners.goals.interest.base import Interest
from autotelic.learners.goals.settings import INTERESTS


def interest_model(name: str) -> type[Interest]:
    """Return the class that `explorer.interest` names."""
    return resolve_name(f"{__name__}.{INTERESTS[name]}")
