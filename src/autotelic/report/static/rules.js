// The rules of the worlds. tests/report/test_atlas.py compares them with the Python ones.

import { convolution } from "atlas/fourier";
import { initial } from "atlas/starts";

const CORES = {
  polynomial: (q) => (4 * q * (1 - q)) ** 4,
  exponential: (q) => Math.exp(4 - 1 / (q * (1 - q))),
  step: (q) => +(q >= 0.25 && q <= 0.75),
  staircase: (q) => (q < 0.25 ? 0.5 : +(q <= 0.75)),
};
const BUMPS = {
  polynomial: (z) => Math.max(0, 1 - (z * z) / 9) ** 4,
  gaussian: (z) => Math.exp((-z * z) / 2),
  step: (z) => +(z * z <= 1),
};

function lenia({ R, T, m, s, b, core, growth }, state, size) {
  const convolve = convolution(size, Math.ceil(R) - 1, (dy, dx) => {
    const r = Math.sqrt(dy * dy + dx * dx) / R;
    return r < 1 ? b[Math.floor(b.length * r)] * CORES[core]((b.length * r) % 1) : 0;
  });
  const bump = BUMPS[growth];
  return () => {
    const potential = convolve(state);
    for (let i = 0; i < state.length; i++) {
      const value = state[i] + (2 * bump((potential[i] - m) / s) - 1) / T;
      state[i] = value > 0 ? Math.min(1, value) : 0; // NaN becomes 0.
    }
  };
}

function life({ rule }, state, size) {
  const lives = rule.split("/").map((part) => [..."012345678"].map((n) => +part.includes(n)));
  return () => {
    const old = state.slice();
    for (let y = 0; y < size; y++) {
      for (let x = 0; x < size; x++) {
        let count = -old[y * size + x];
        for (let dy = size - 1; dy <= size + 1; dy++) {
          for (let dx = size - 1; dx <= size + 1; dx++) {
            count += old[((y + dy) % size) * size + ((x + dx) % size)];
          }
        }
        state[y * size + x] = lives[old[y * size + x]][count];
      }
    }
  };
}

/** The state is the diagram, which grows and then scrolls. */
function elementary({ rule }, state, size) {
  let row = 0;
  return () => {
    const old = state.slice(row * size, row * size + size);
    if (row < size - 1) row++;
    else state.copyWithin(0, size);
    for (let x = 0; x < size; x++) {
      state[row * size + x] = (rule >> (4 * old.at(x - 1) + 2 * old[x] + old[(x + 1) % size])) & 1;
    }
  };
}

export const RULES = { lenia, life, elementary };

/** Return an experiment's first state, and a function that updates it in place. */
export function begin(world, size, { params, start }) {
  const state = initial(start, size);
  return { state, update: RULES[world](params, state, size) };
}
