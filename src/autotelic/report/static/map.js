// The map. Plotly has the axes and the gestures; under it, a canvas has the dots and thumbnails,
// which keeps ten thousand of them quick.

import { byId, data, plot } from "atlas/page";

const MARGIN = { l: 54, r: 8, t: 8, b: 44 };
const [TILE, CELL, REACH] = [38, 50, 14]; // Pixels.
const CROWD = 500;
const [element, canvas] = [byId("map"), byId("marks")];
const pictures = new Map();
let [values, listed, chosen, ranges, spots, tiles, asked] = [null, [], -1, null, [], [], false];

/** Make the map. It calls `pick` with a clicked pattern, and `look` with those that are in view. */
export async function makeMap(pick, look) {
  const moved = () => {
    ranges = [element.layout.xaxis.range, element.layout.yaxis.range];
    redraw();
  };
  const settled = () => {
    moved();
    look(inView());
  };
  // A crowded map starts without its empty and its furthest patterns, which would squeeze it.
  const setAxes = async (whole = false) => {
    const full = data.patterns.map((one) => !data.empty.includes(one.class));
    const close = !whole && full.filter(Boolean).length > CROWD;
    const names = [byId("across").value, byId("up").value];
    values = names.map((name) => data.axes[name]);
    const [xaxis, yaxis] = names.map((text, i) => {
      const counted = values[i].filter((value, j) => value !== null && (full[j] || !close));
      const known = Float64Array.from(counted).sort();
      const cut = close ? Math.floor(known.length / 100) : 0;
      const [low, high] = [known.at(cut) ?? 0, known.at(-1 - cut) ?? 0];
      const room = (high - low) / 10 || 1;
      return {
        title: { text },
        range: [low - room, high + room],
        showgrid: false,
        zeroline: false,
      };
    });
    const layout = { xaxis, yaxis, margin: MARGIN, dragmode: "pan" };
    const config = { scrollZoom: true, displayModeBar: false, doubleClick: false };
    await plot(element, { data: [], layout }, config);
    settled();
  };
  const move = (factor, ...shifts) => {
    const [x, y] = ranges.map(([low, high], i) => {
      const middle = (low + high) / 2 + ((shifts[i] ?? 0) * (high - low)) / 8;
      return [-1, 1].map((side) => middle + (side * factor * (high - low)) / 2);
    });
    Plotly.relayout(element, { "xaxis.range": x, "yaxis.range": y });
  };
  const actions = {
    "+": () => move(0.6),
    "=": () => move(0.6),
    "-": () => move(1 / 0.6),
    0: () => setAxes(true),
    ArrowLeft: () => move(1, -1),
    ArrowRight: () => move(1, 1),
    ArrowUp: () => move(1, 0, 1),
    ArrowDown: () => move(1, 0, -1),
  };
  for (const button of document.querySelectorAll("[data-key]")) {
    button.onclick = actions[button.dataset.key];
  }
  element.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
  };
  const tap = (event) => {
    const { left, top } = canvas.getBoundingClientRect();
    const gap = ([, x, y]) =>
      Math.max(Math.abs(event.clientX - left - x), Math.abs(event.clientY - top - y));
    const near = spots.filter((spot) => gap(spot) <= REACH).sort((a, b) => gap(a) - gap(b));
    const hit = tiles.findLast((tile) => gap(tile) <= TILE / 2) ?? near[0];
    if (hit) pick(hit[0]);
  };
  // Plotly's own click has no position when it comes from a finger.
  element.onpointerdown = (down) => {
    const lift = (up) =>
      Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) < 6 && tap(up);
    if (down.button === 0) addEventListener("pointerup", lift, { once: true });
  };
  byId("across").onchange = byId("up").onchange = () => setAxes();
  byId("thumbnails").onchange = redraw;
  await setAxes();
  element.on("plotly_relayout", settled);
  element.on("plotly_relayouting", (change) => {
    ranges = ["x", "y"].map((axis, i) =>
      ranges[i].map((end, j) => change[`${axis}axis.range[${j}]`] ?? end),
    );
    redraw();
  });
  new ResizeObserver(redraw).observe(canvas);
}

/** Show these patterns, of which the earlier have the first claim to a thumbnail. */
export function show(patterns) {
  listed = patterns;
  redraw();
}

export function mark(pattern) {
  chosen = pattern;
  redraw();
}

export function inView() {
  const within = (value, [low, high]) => value !== null && value >= low && value <= high;
  return ranges
    ? listed.filter((i) => within(values[0][i], ranges[0]) && within(values[1][i], ranges[1]))
    : listed;
}

function redraw() {
  if (!asked && ranges) {
    asked = true;
    requestAnimationFrame(draw);
  }
}

function pictureOf(i) {
  if (!pictures.has(i)) {
    pictures.set(i, Object.assign(new Image(), { onload: redraw, src: data.patterns[i].picture }));
  }
  return pictures.get(i);
}

function draw() {
  asked = false;
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const part = (axis, i) =>
    (values[axis][i] - ranges[axis][0]) / (ranges[axis][1] - ranges[axis][0]);
  const spot = (i) => [i, width * part(0, i), height * (1 - part(1, i))];
  const style = (i) => data.classes[data.patterns[i].class];
  spots = inView().map(spot);
  Object.assign(pen, { font: "7px sans-serif", textAlign: "center", textBaseline: "middle" });
  for (const [i, x, y] of spots.toReversed()) {
    pen.fillStyle = style(i)[0];
    pen.fillText(style(i)[1], x, y);
  }
  // The chosen pattern has the first claim to room.
  tiles = chosen >= 0 && values.every((axis) => axis[chosen] !== null) ? [spot(chosen)] : [];
  for (const one of byId("thumbnails").checked ? spots : []) {
    const clear = ([, x, y]) => Math.abs(x - one[1]) > CELL || Math.abs(y - one[2]) > CELL;
    if (tiles.every(clear)) tiles.push(one);
  }
  for (const [i, x, y] of tiles) {
    const picture = pictureOf(i);
    const sides = [picture.naturalWidth || 1, picture.naturalHeight || 1];
    const [across, up] = sides.map((side) => (TILE * side) / Math.max(...sides));
    const box = (edge) => [
      x - across / 2 - edge,
      y - up / 2 - edge,
      across + 2 * edge,
      up + 2 * edge,
    ];
    const frame = (colour, edge) => {
      pen.fillStyle = colour;
      pen.fillRect(...box(edge));
    };
    if (i === chosen) frame("#E69F00", 6);
    frame(style(i)[0], 1.5);
    if (picture.naturalWidth) pen.drawImage(picture, ...box(0));
  }
}
