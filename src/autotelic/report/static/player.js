// Playing one experiment in the page.

import { byId, data, still } from "atlas/page";
import { begin } from "atlas/rules";

const INTERVAL = 20; // Milliseconds from one frame to the next, at least.
const LARGEST = 512; // A larger grid would hold up the page, so it waits to be asked.
const canvas = byId("live");
let request = 0;
let [pattern, experiment, frame, playing, last, visible] = [null, null, 0, false, 0, false];

/** Return the side of the smallest torus, of a few, on which a lone creature can be shown. */
function room(size, state) {
  if (!byId("close").checked || pattern.class !== "traveller") return size;
  const [rows, columns] = [new Uint8Array(size), new Uint8Array(size)];
  for (let i = 0; i < state.length; i++) {
    if (state[i] > 0) rows[Math.floor(i / size)] = columns[i % size] = 1;
  }
  const extent = Math.max(...[rows, columns].map((lit) => lit.reduce((sum, one) => sum + one)));
  return [size / 4, size / 2].find((side) => side % 2 === 0 && extent < 0.8 * side) ?? size;
}

function paint() {
  const [{ palette, size }, { state }] = [data, experiment];
  const side = room(size, state);
  const [folded, shift] = [new Float32Array(side * side), side < size ? side / 2 : 0];
  for (let y = 0; y < size; y++) {
    const line = ((y + shift) % side) * side;
    for (let x = 0; x < size; x++) folded[line + ((x + shift) % side)] += state[y * size + x];
  }
  const picture = new ImageData(side, side);
  const pixels = picture.data.fill(255);
  for (let i = 0; i < folded.length; i++) {
    const colour = 3 * Math.round(255 * Math.min(1, folded[i]));
    for (let part = 0; part < 3; part++) pixels[4 * i + part] = palette[colour + part];
  }
  canvas.width = canvas.height = side;
  canvas.getContext("2d").putImageData(picture, 0, 0);
  const past = frame > data.frames ? `; the run ended at ${data.frames}` : ` of ${data.frames}`;
  byId("frame").textContent = `frame ${frame}${past}`;
}

function advance() {
  experiment.update();
  frame++;
  paint();
}

function tick(now) {
  cancelAnimationFrame(request);
  if (!playing || !visible) return;
  request = requestAnimationFrame(tick);
  if (now - last >= INTERVAL) {
    last = now;
    advance();
  }
}

function run(on) {
  playing = on;
  byId("pause").textContent = on ? "Pause" : "Play";
  tick(last);
}

/** Play a pattern from its first frame, if its world has a rule here. */
export function play(chosen, on = !still && data.size <= LARGEST) {
  if (!canvas) return;
  [pattern, experiment, frame] = [chosen, begin(data.world, data.size, chosen), 1];
  byId("close").parentElement.hidden = chosen.class !== "traveller";
  paint();
  run(on);
}

if (canvas) {
  if (data.world !== "lenia") canvas.style.imageRendering = "pixelated";
  byId("pause").onclick = () => run(!playing);
  byId("close").onchange = paint;
  byId("again").onclick = () => play(pattern, playing);
  byId("step").onclick = () => {
    run(false);
    advance();
  };
  new IntersectionObserver((entries) => {
    visible = entries.at(-1).isIntersecting;
    tick(last);
  }).observe(canvas);
}
