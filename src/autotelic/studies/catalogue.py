"""Which study each recipe runs. Each is imported only when it is wanted."""

from autotelic.recipes import CameraConfig, Config, ExplorationConfig, MemoryConfig
from autotelic.storage.reader import StoredRun
from autotelic.studies.study import Study


def study_for(config: Config, run: StoredRun | None = None) -> Study:
    """Return the study that these settings describe, to start or to carry on `run`.

    Raises:
        InputError: The settings, or the files that they name, are wrong.
    """
    if isinstance(config, CameraConfig):
        from autotelic.studies.watching.study import Watching

        return Watching(config, run)
    if isinstance(config, MemoryConfig):
        from autotelic.studies.remembering.study import Remembering

        return Remembering(config, run)
    from autotelic.studies.exploration.worlds import exploration

    assert isinstance(config, ExplorationConfig)
    return exploration(config, run)
