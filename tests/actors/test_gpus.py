"""Ray is a stand-in here, on which no call ever ends."""

from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

from autotelic.actors import crew, gpus, trials
from autotelic.actors.stopping import Stop
from autotelic.errors import ActorLost
from autotelic.recipes import ArmConfig, Config, MemoryConfig


@pytest.fixture
def ray(monkeypatch):
    ray = MagicMock()
    ray.get_runtime_context().get_node_id.return_value = "head"
    ray.nodes.return_value = [{"NodeID": "head", "Resources": {"CPU": 2}}]
    ray.available_resources.return_value = {"GPU": 2}
    ray.cluster_resources.side_effect = [{"CPU": 2, "GPU": 2}, {"GPU": 1}, {}]
    ray.wait.return_value = [], []
    for module in (crew, gpus, trials):
        monkeypatch.setattr(module, "ray", ray)
    monkeypatch.setattr(gpus, "_LOOK_EVERY", 0)
    return ray


def test_a_learner_is_waited_for_only_while_some_gpu_is_left(ray):
    with pytest.raises(ActorLost, match="lost a node with a GPU"):
        crew.RayCrew(Config(), Stop()).learner(list).call("copy")
    assert ray.wait.call_count == 2


def test_a_comparison_reserves_gpus_only_for_what_uses_them_and_misses_them(ray):
    configs = ArmConfig(), MemoryConfig(), Config(device="cpu"), Config()
    with pytest.raises(ActorLost, match="lost a node with a GPU"):
        trials.run_all({c: SimpleNamespace(config=c) for c in configs}, Stop(), print)
    calls = ray.remote()().options.call_args_list
    assert [call.kwargs["num_gpus"] for call in calls] == [0, 0, 0, 1]
