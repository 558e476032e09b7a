import pytest

from autotelic.actors import pool
from autotelic.actors.stopping import Stop
from autotelic.errors import RunError
from autotelic.recipes import Config


def test_what_no_node_has_is_named_and_then_given_up_on(monkeypatch, capsys):
    monkeypatch.setattr(pool, "live_nodes", lambda: [{"CPU": 4}, {"GPU": 1}])
    monkeypatch.setattr(pool, "_LOOK_EVERY", 0)
    monkeypatch.setattr(pool, "_QUIET_WAIT", 0)
    monkeypatch.setattr(pool, "_LONGEST_WAIT", 0.5)
    with pytest.raises(RunError, match=r"no Ray node has both a CPU and a GPU.* ray start --add"):
        pool.Pool(list, 4, Config(device="cuda"), Stop()).map("copy", [()])
    assert capsys.readouterr().err.count("Waiting, since no Ray node has") == 1
