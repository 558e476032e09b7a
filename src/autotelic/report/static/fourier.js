// Convolution on a torus.

/** Transform along the first axis of a square, whose side is a power of two, in place. */
function transformColumns(re, im, n) {
  const swap = (values, i, j) => {
    const row = values.slice(i * n, i * n + n);
    values.copyWithin(i * n, j * n, j * n + n).set(row, j * n);
  };
  for (let i = 1, j = 0; i < n; i++) {
    let bit = n >> 1;
    for (; j & bit; bit >>= 1) j ^= bit;
    j ^= bit;
    if (i < j) for (const values of [re, im]) swap(values, i, j);
  }
  for (let half = 1; half < n; half *= 2) {
    for (let k = 0; k < half; k++) {
      const cos = Math.cos((Math.PI * k) / half);
      const sin = -Math.sin((Math.PI * k) / half);
      for (let row = k; row < n; row += 2 * half) {
        for (let a = row * n, b = a + half * n, end = a + n; a < end; a++, b++) {
          const x = cos * re[b] - sin * im[b];
          const y = cos * im[b] + sin * re[b];
          re[b] = re[a] - x;
          im[b] = im[a] - y;
          re[a] += x;
          im[a] += y;
        }
      }
    }
  }
}

/** Transform both axes. The result is transposed, and a second call undoes that. */
function transform(re, im, n) {
  transformColumns(re, im, n);
  for (const values of [re, im]) {
    for (let y = 0; y < n; y++) {
      for (let a = y * n, b = y; a < y * n + y; a++, b += n) {
        const value = values[a];
        values[a] = values[b];
        values[b] = value;
      }
    }
  }
  transformColumns(re, im, n);
}

/**
 * Return a function that convolves a torus with `weight(dy, dx)`, scaled to sum 1.
 * A torus whose side is no power of two is tiled over a square whose side is.
 */
export function convolution(size, radius, weight) {
  const [least, most] = [Math.max(-radius, -((size - 1) >> 1)), Math.min(radius, size >> 1)];
  const margin = size & (size - 1) ? most : 0;
  const n = 2 ** Math.ceil(Math.log2(size + 2 * margin));
  const [spectrum, re, im] = [0, 0, 0].map(() => new Float64Array(n * n));
  const [kernelIm, result] = [new Float64Array(n * n), new Float64Array(size * size)];
  let total = 0;
  for (let dy = least; dy <= most; dy++) {
    for (let dx = least; dx <= most; dx++) {
      const value = weight(dy, dx);
      spectrum[((dy + n) % n) * n + ((dx + n) % n)] = value;
      total += value;
    }
  }
  transform(spectrum, kernelIm, n);
  const source = Int32Array.from({ length: n }, (_, i) => (i - margin + size) % size);
  const scale = 1 / (total * n * n);
  return (state) => {
    for (let y = 0; y < n; y++) {
      for (let x = 0; x < n; x++) re[y * n + x] = state[source[y] * size + source[x]];
    }
    transform(re, im.fill(0), n);
    for (let i = 0; i < n * n; i++) {
      const x = re[i] * spectrum[i] - im[i] * kernelIm[i];
      im[i] = re[i] * kernelIm[i] + im[i] * spectrum[i];
      re[i] = x;
    }
    transform(im, re, n); // With its parts exchanged, the transform is its own inverse.
    for (let y = 0; y < size; y++) {
      for (let x = 0; x < size; x++)
        result[y * size + x] = scale * re[(y + margin) * n + x + margin];
    }
    return result;
  };
}
