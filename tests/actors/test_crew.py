"""Ray is a stand-in here, on which no call ever ends."""

from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

from autotelic.actors import crew, gpus, trials
from autotelic.actors.stopping import Stop
from autotelic.errors import ActorLost, RunError
from autotelic.recipes import ArmConfig, Config, MemoryConfig

HEAD = 28 * "01"


@pytest.fixture
def ray(monkeypatch):
    ray = MagicMock()
    ray.get_runtime_context().get_node_id.return_value = HEAD
    ray.nodes.return_value = [{"NodeID": HEAD, "Resources": {"CPU": 2}}]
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


@pytest.mark.parametrize(
    ("nodes", "any_will_do"), [(["camera:b"], True), (["", "camera:b"], False)]
)
def test_a_run_that_cannot_do_without_a_node_names_it(ray, monkeypatch, nodes, any_will_do):
    monkeypatch.setattr(crew, "_NODE_WAIT", 0)
    ray.cluster_resources.side_effect = lambda: {"CPU": 1, "camera:a": 1}
    with pytest.raises(RunError, match=r"""ray start .* --resources='{"camera:b": 1}'"""):
        crew.RayCrew(Config(), Stop()).require(nodes, any_will_do)
