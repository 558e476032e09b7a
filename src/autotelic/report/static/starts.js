// Initial states, as worlds/lenia/starts.py and worlds/automata/soup.py make them.

const bytesOf = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
const clip = (value, high) => Math.min(high, Math.max(0, value));

/** Return the state, of `size` by `size` cells, that report/patterns/experiments.py described. */
export function initial(start, size) {
  const state = new Float32Array(size * size);
  const [top, left, height, width] = start.box ?? middle(start.width ?? size, size);
  const cell = start.links ? cppn(start, size) : start.noise ? patch(start) : stored(start, width);
  for (let y = Math.max(0, -top); y < Math.min(height, size - Math.min(0, top)); y++) {
    for (let x = Math.max(0, -left); x < Math.min(width, size - Math.min(0, left)); x++) {
      state[((top + y) % size) * size + ((left + x) % size)] = cell(y, x);
    }
  }
  return state;
}

function middle(width, size) {
  const corner = Math.trunc((size - width) / 2);
  return [corner, corner, width, width];
}

function stored(start, width) {
  const values = bytesOf(start.bits ?? start.bytes);
  const at = start.bits ? (i) => (values[i >> 3] >> (7 - (i & 7))) & 1 : (i) => values[i] / 255;
  return (y, x) => at(y * width + x);
}

function cppn({ activations, links }, size) {
  const count = activations.length;
  const [sources, sums] = [new Float64Array(4 + count), new Float64Array(count)];
  const [into, from, weight] = [0, 1, 2].map((part) => links.map((link) => link[part]));
  return (row, column) => {
    const [y, x] = [(4 * row) / (size - 1) - 2, (4 * column) / (size - 1) - 2];
    sources.fill(0).set([1, y, x, Math.hypot(y, x)]);
    for (let round = 0; round < 4; round++) {
      sums.fill(0);
      for (let i = 0; i < links.length; i++) sums[into[i]] += weight[i] * sources[from[i]];
      for (let node = 0; node < count; node++) {
        const z = sums[node];
        if (activations[node] === 1) sources[4 + node] = 2 * Math.exp(-6.25 * z * z) - 1;
        if (activations[node] === 2) sources[4 + node] = Math.tanh(2.5 * z);
      }
    }
    return 1 - Math.abs(sources[4]);
  };
}

/** Pillow's bicubic resizing, which rounds to bytes after each axis, under a round mask. */
function patch({ noise, width }) {
  const grain = bytesOf(noise);
  const side = Math.sqrt(grain.length);
  const cubic = (d) =>
    d < 1 ? (1.5 * d - 2.5) * d * d + 1 : d < 2 ? ((5 - d) * d - 8) * d * 0.5 + 2 : 0;
  const resized = (place, value) => {
    const centre = ((place + 0.5) * side) / width;
    const stretch = Math.max(1, side / width);
    const weights = Array.from({ length: side }, (_, i) =>
      cubic(Math.abs(i + 0.5 - centre) / stretch),
    );
    const total = weights.reduce((sum, weight) => sum + weight);
    const fixed = weights.map((weight) => Math.round((2 ** 22 * weight) / total) / 2 ** 22);
    return clip(Math.round(fixed.reduce((sum, weight, i) => sum + weight * value(i), 0)), 255);
  };
  return (y, x) => {
    const smooth = resized(y, (row) => resized(x, (column) => grain[row * side + column]));
    const distance = Math.hypot((2 * y) / (width - 1) - 1, (2 * x) / (width - 1) - 1);
    return (smooth * clip(4 * (1.1 - distance), 1)) / 255;
  };
}
