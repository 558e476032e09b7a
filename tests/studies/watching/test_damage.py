import pytest

from autotelic import open_run
from autotelic.storage import checkpoints
from autotelic.storage.folder import RunFolder
from autotelic.storage.writer import RunWriter
from autotelic.studies.watching.population import mend_files
from tests.support import TINY, run_here


def test_a_torn_model_costs_no_frame(tmp_path, monkeypatch, capsys):
    folder = RunFolder(tmp_path)

    def watch(budget):
        keys = "population.size=1", "population.cycle=10", "policy=patrol", "detector=model"
        return open_run(run_here(tmp_path, *TINY, *keys, f"budget={budget}", recipe="camera"))

    def tear(version):
        (file,) = folder.population.glob(f"wm_*{version}.safetensors")
        file.write_bytes(file.read_bytes()[:100])
        return file

    # The first version has none before it, so the checkpoint before is used.
    watch(40)
    first = tear(1)
    assert watch(60).count == 60
    assert f"{first} can't be read" in capsys.readouterr().err

    # A turn that is not committed leaves all that the checkpoint before needs.
    with monkeypatch.context() as patch:
        patch.setattr(RunWriter, "commit", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            watch(61)
    mend_files(folder, folder.checkpoints / checkpoints.name_for(50))
    assert not capsys.readouterr().err

    second = tear(2)
    assert watch(60).commit.checkpoint == checkpoints.name_for(60)
    assert second.read_bytes() == first.read_bytes()
