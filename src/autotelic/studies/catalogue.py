"""Which study each recipe runs."""

from functools import partial

from autotelic.config import Config, LeniaConfig
from autotelic.studies.exploration import Exploration
from autotelic.studies.study import Study
from autotelic.worlds.lenia import Lenia


def study_for(config: Config) -> Study:
    """Return the study that these settings describe. It starts nothing."""
    assert isinstance(config, LeniaConfig)
    return Exploration(config, partial(Lenia, config.lenia, config.device))
