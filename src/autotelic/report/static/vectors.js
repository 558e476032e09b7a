// Goals and outcomes through time, and what the learner would do to reach each point.

import { byId, data, list, plot, shown, timeline } from "atlas/page";

const { groups, places, answers, rows, lengths } = data;
const [scatter, heat] = [byId("scatter"), byId("heat")];
const [CHOSEN, POSTURE] = [3, 4]; // Traces, after those of the three groups.
const known = (i) => answers[i][0] !== null;
const range = (start, stop) => Array.from({ length: stop - start }, (_, i) => start + i);
const split = (points) => ({ x: points.map(([x]) => x), y: points.map(([, y]) => y) });
// The keyboard goes through the test goals, and then the outcomes.
const tour = [...range(groups[2], groups[3]), ...range(groups[1], groups[2])].filter(known);

function posture(angles) {
  let [x, y, heading] = [0, 0, 0];
  const ends = angles.map((angle, joint) => {
    heading += angle;
    x += lengths[joint] * Math.cos(heading);
    y += lengths[joint] * Math.sin(heading);
    return [x, y];
  });
  return [[0, 0], ...ends];
}

function update(traces) {
  const { data: all } = data.scatter;
  for (const [number, values] of Object.entries(traces))
    all[number] = { ...all[number], ...values };
  return plot(scatter, { data: [...all], layout: { ...data.scatter.layout, uirevision: 1 } });
}

function choose(i) {
  const joints = lengths && posture(answers[i]);
  const where = data.names.map((name, axis) => `${name} ${shown(places[i][axis])}`).join(", ");
  const miss = joints && Math.hypot(...joints.at(-1).map((value, axis) => value - places[i][axis]));
  byId("chosen").textContent =
    `To reach ${where}${joints ? `: this posture misses by ${shown(miss)}` : ""}`;
  list(
    byId("parameters"),
    data.parameters.map((name, j) => [name, answers[i][j]]),
  );
  return update({ [CHOSEN]: split([places[i]]), ...(joints && { [POSTURE]: split(joints) }) });
}

function showUntil(until) {
  const count = rows.filter((row) => row < until).length;
  const [goals, outcomes] = [0, 1].map((group) => range(groups[group], groups[group] + count));
  const traces = [goals, outcomes, range(groups[2], groups[3])].map((all) => {
    const members = all.filter(known);
    return { ...split(members.map((i) => places[i])), customdata: members };
  });
  const recent = goals.slice(-Math.ceil(rows.length / 10)).filter(known);
  const [xbins, ybins] = [data.heat.layout.xaxis, data.heat.layout.yaxis].map(
    ({ range: [start, end] }) => ({ start, end, size: (end - start) / 20 }),
  );
  const colorbar = { title: { text: "goals in the latest tenth", side: "right" }, thickness: 10 };
  const cells = { type: "histogram2d", colorscale: "Viridis", xbins, ybins, colorbar };
  byId("until").value = shown(until);
  plot(heat, { ...data.heat, data: [{ ...cells, ...split(recent.map((i) => places[i])) }] });
  return update(traces);
}

await showUntil(data.count);
scatter.on("plotly_click", ({ points }) => choose(points[0].customdata));
timeline(byId("time"), byId("through"), showUntil);
Object.assign(byId("tour"), { max: tour.length - 1, value: 0 });
byId("tour").oninput = ({ target }) => choose(tour[target.value]);
if (tour.length) await choose(tour[0]);
