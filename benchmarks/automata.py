"""The binary automata beside CAX, on one core. Packing is timed, and compiling is not."""

from functools import partial

import numpy as np

from autotelic.worlds.automata import elementary, life
from benchmarks.measure import cores, fastest, say


def automata(seed: int) -> None:
    import jax.numpy as jnp
    from cax.cs.elementary import Elementary
    from cax.cs.life import Life
    from flax import nnx

    rng, (birth, survival) = np.random.default_rng(seed), Life.birth_survival_from_string("B3/S23")
    ring = Elementary(wolfram_code=Elementary.wolfram_code_from_rule_number(110), rngs=nnx.Rngs(0))
    torus = Life(birth=birth, survival=survival, rngs=nnx.Rngs(0))
    rule_110 = partial(elementary.simulate, rule=110, history=False)
    cases = [
        *((f"Rule 110, {n} cells", ring, rule_110, (n,), 10_000) for n in (128, 4096)),
        *((f"Life, {n}x{n}", torus, life.simulate, (n, n), 200) for n in (128, 256)),
    ]
    with cores(1):
        for name, system, simulate, shape, steps in cases:
            cells = rng.random(shape) < 0.4
            state = jnp.array(cells[..., None], jnp.float32)
            theirs, ours = (
                partial(system, state, num_steps=steps),
                partial(simulate, cells, steps=steps),
            )
            np.testing.assert_array_equal(ours(), theirs()[..., 0])
            slow, quick = fastest(lambda run=theirs: run().block_until_ready(), 5), fastest(ours, 5)
            say(f"{name}, CAX", 1e6 * slow / steps, "µs")
            say(f"{name}, speed-up", slow / quick, "x", least=10)
