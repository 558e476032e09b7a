from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from autotelic.actors.placement import LEARNER_GPUS, Seats, seats
from autotelic.recipes import Config

NODES = st.lists(
    st.fixed_dictionaries({"CPU": st.integers(0, 64), "GPU": st.sampled_from([0, 0, 1, 8])}),
    min_size=1,
    max_size=6,
)


def test_auto_fills_every_cpu_and_those_beside_a_gpu_share_it():
    nodes = [{}, {"CPU": 4, "GPU": 1}, {"CPU": 16}]
    assert seats(nodes, Config(), 99) == {"GPU": Seats(4, 1, 0.1875), "CPU": Seats(16, 1, 0)}
    assert seats(nodes, Config(device="cpu"), 9) == {"CPU": Seats(9, 1, 0)}
    assert seats(nodes, Config(device="cuda"), 99) == {"GPU": Seats(4, 1, 0.1875)}
    assert seats(nodes[:1], Config(), 99) == {}


@given(NODES, st.just("auto") | st.integers(1, 300), st.integers(1, 500))
def test_all_shards_fit_and_leave_room_for_the_learner(nodes, shards, most):
    kinds, cpus = seats(nodes, replace(Config(), shards=shards), most), sum(n["CPU"] for n in nodes)
    wanted = min(most, cpus if shards == "auto" else shards) if cpus else 0
    assert sum(kind.number for kind in kinds.values()) == wanted
    assert sum(kind.number * kind.cpus for kind in kinds.values()) <= cpus + 1e-9
    if fast := kinds.get("GPU"):
        room = [
            min(node["CPU"] / fast.cpus, node["GPU"] * int((1 - LEARNER_GPUS) / fast.gpus + 1e-6))
            for node in nodes
        ]
        assert sum(int(seats + 1e-6) for seats in room) >= fast.number
