"""Lenia beside CAX, with compile time left out of both."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

import numpy as np

from autotelic import open_run
from autotelic.worlds.lenia import Lenia, simulate, tuned
from autotelic.worlds.lenia.rule import Rule
from benchmarks.measure import AUTOTELIC, DATA, cores, fastest, say, watch

UPDATES = 199


def cax(initial: np.ndarray, rule: Rule, updates: int = UPDATES) -> Callable[[], np.ndarray]:
    """Return a bare CAX rollout. Its kernel and its input are made beforehand."""
    import jax.numpy as jnp
    from cax.cs.lenia import Lenia as CaxLenia
    from cax.cs.lenia import LeniaRuleParams
    from cax.cs.lenia.growth import GrowthParams
    from cax.cs.lenia.kernel import KernelParams, polynomial_kernel_fn

    params = LeniaRuleParams(
        channel_source=jnp.array([0]),
        channel_target=jnp.array([0]),
        weight=jnp.array([1.0]),
        kernel_params=KernelParams(r=jnp.array([1.0]), b=jnp.array([rule.b], jnp.float32)),
        growth_params=GrowthParams(mean=jnp.array([rule.m]), std=jnp.array([rule.s])),
    )
    system = CaxLenia(
        initial.shape, 1, R=rule.R, T=rule.T, kernel_fn=polynomial_kernel_fn, rule_params=params
    )
    state = jnp.array(initial[..., None])
    return lambda: system(state, num_steps=updates).block_until_ready()


def _dense(seed: int, R: int) -> tuple[np.ndarray, Rule]:
    """A state that fills the grid and keeps changing, so that no shortcut applies."""
    return 0.6 * np.random.default_rng(seed).random((256, 256), "f4"), Rule(R, 10, 0.3, 0.05, (1,))


def step(seed: int) -> None:
    ratios = []
    with cores(1):
        for R in (5, 13, 20):
            initial, rule = _dense(seed, R)
            ours = partial(tuned.roll_out, initial, rule, crop=False)
            rollout = ours(UPDATES)
            assert (rollout.last != rollout.previous).any()
            np.testing.assert_allclose(ours(3).last, cax(initial, rule, 3)()[..., 0], atol=1e-4)
            theirs, mine = fastest(cax(initial, rule), 10), fastest(partial(ours, UPDATES), 10)
            say(f"R = {R}, CAX", 1e6 * theirs / UPDATES, "µs")
            say(f"R = {R}, Autotelic", 1e6 * mine / UPDATES, "µs")
            ratios.append(theirs / mine)
    say("speed-up, geometric mean", geometric_mean(ratios), "x", least=4)


def _draws(seed: int) -> list[tuple[np.ndarray, Rule]]:
    if not (DATA / "lenia" / "draws.npz").exists():
        print("  There is no reference data here, so these are 150 new draws.")
        world, rng = Lenia(), np.random.default_rng(seed)
        return [(world.initial(p), world.rule(p)) for p in [world.sample(rng) for _ in range(150)]]
    data = dict(np.load(DATA / "lenia" / "draws.npz"))
    return [
        (
            (initial / 255).astype("f4"),
            Rule(*(data[name][i].item() for name in "RTms"), tuple(data["b"][i, :rings])),
        )
        for i, (initial, rings) in enumerate(zip(data["initial"], data["rings"], strict=True))
    ]


def draws(seed: int) -> None:
    theirs = mine = 0.0
    with cores(1):
        for initial, rule in _draws(seed):
            arguments = {name: getattr(rule, name) for name in "RTmsb"}
            theirs += fastest(cax(initial, rule), 2)
            mine += fastest(partial(simulate, initial, steps=UPDATES, device="cpu", **arguments), 2)
    say("150 rollouts, CAX", theirs, "s")
    say("150 rollouts, Autotelic", mine, "s")
    say("speed-up", theirs / mine, "x", least=6)


def discovery(seed: int) -> None:
    with cores(1):
        bare = 5000 * fastest(cax(*_dense(seed, 13)), 20)
    say("CAX, one core: 5,000 times its fastest rollout", bare, "s")
    with TemporaryDirectory() as temp, cores(2):
        run = ("run", "lenia", f"seed={seed}", "device=cpu", "--out", "run")
        usage = watch(Path(temp), AUTOTELIC, *run)
        share = open_run(Path(temp, "run")).commit.metrics["share/animal"]
    say("autotelic run lenia, two cores", usage.seconds, "s", most=bare)
    say("cores busy, start-up included", usage.busy_cores)
    say("peak memory of all processes", usage.memory, "GB", most=3)
    say("animals", 100 * share, "%", least=2 * 8.6)
