// The atlas of patterns: the filters, the gallery, and the pattern that is chosen.

import { inView, makeMap, mark, show } from "atlas/map";
import { byId, data, list, make, shown, timeline } from "atlas/page";
import { play } from "atlas/player";

const [PAGE, NEIGHBOURS, ANCESTORS] = [48, 10, 20];
const { patterns } = data;
const classes = Object.keys(data.classes);
// Travellers come first: one of each species, then another of each, and so on. The rest are
// shuffled, so that the early rows don't crowd.
const met = [];
const rank = patterns.map(({ class: name, species }, i) => {
  if (species) met[species] = (met[species] ?? 0) + 1;
  const place = species ? met[species] + species / data.count : (i * 0.618034) % 1;
  return 1e6 * classes.indexOf(name) + place;
});
const ranked = [...patterns.keys()].sort((a, b) => rank[a] - rank[b]);
const limits = [...document.querySelectorAll("[data-limit]")].map((slider) => {
  const [field, end] = slider.dataset.limit.split(" ");
  const steps = [...new Set(patterns.map((one) => one[field]))].sort((a, b) => a - b);
  slider.max = steps.length - 1;
  slider.value = end === "most" ? slider.max : 0;
  slider.oninput = filter;
  return { slider, field, steps, sign: end === "most" ? -1 : 1 };
});
let [listed, origin] = [PAGE, null];

function title(i) {
  const { row, class: name, species } = patterns[i];
  return `Row ${row}: ${name}${species ? `, species ${species}` : ""}`;
}

function tile(i) {
  const { row, picture, class: name } = patterns[i];
  const image = make("img", { src: picture, alt: "" });
  const button = make(
    "button",
    { className: "tile", title: title(i) },
    image,
    `${data.classes[name][1]} ${row}`,
  );
  button.dataset.pattern = i;
  return button;
}

function gallery(seen) {
  byId("seen").textContent = `${shown(seen.length)} of ${shown(patterns.length)}`;
  byId("gallery").replaceChildren(...seen.slice(0, listed).map(tile));
  byId("more").hidden = seen.length <= listed;
}

function filter() {
  const wanted = [...document.querySelectorAll("[name=class]:checked")].map((box) => box.value);
  const [until, species] = [+byId("time").value, +(byId("species")?.value ?? 0)];
  let kept = ranked.filter((i) => wanted.includes(patterns[i].class) && patterns[i].row < until);
  if (species) kept = kept.filter((i) => patterns[i].species === species);
  for (const { slider, field, steps, sign } of limits) {
    const limit = steps[slider.value];
    slider.ariaValueText = slider.parentElement.querySelector("output").value = shown(limit);
    kept = kept.filter((i) => sign * (patterns[i][field] - limit) >= 0);
  }
  byId("until").value = shown(until);
  listed = PAGE;
  show(kept);
  gallery(inView());
}

function neighbours(i) {
  const gaps = new Float64Array(patterns.length);
  for (const name of data.spanning) {
    data.axes[name].forEach((value, j, values) => {
      gaps[j] += (value - values[i]) ** 2;
    });
  }
  const others = [...patterns.keys()].filter((j) => j !== i);
  return others.sort((a, b) => gaps[a] - gaps[b]).slice(0, NEIGHBOURS);
}

function ancestry(i) {
  const { parent, generation } = patterns[i];
  const line = [];
  for (let j = patterns[i].elder; j >= 0 && line.length < ANCESTORS; j = patterns[j].elder)
    line.push(j);
  const some = line.length < generation ? ` ${line.length} of its ancestors are shown.` : "";
  byId("descent").textContent =
    parent < 0 ? "It has no parent." : `Generation ${generation}, from row ${parent}.${some}`;
  byId("ancestors").replaceChildren(...line.map(tile));
}

function choose(i) {
  const { row, picture, params, size, speed } = patterns[i];
  const commands = Object.entries(size ? data.commands : data.commandsIfEmpty);
  byId("chosen").textContent = title(i);
  byId("stored").src = picture;
  const measured = { "cells lit": size, ...(speed >= 0 && { speed }) };
  list(byId("parameters"), [params, measured].flatMap(Object.entries));
  ancestry(i);
  byId("neighbours").replaceChildren(...neighbours(i).map(tile));
  list(
    byId("commands"),
    commands.map(([what, pieces]) => [what, pieces.join(row)]),
  );
  mark(i);
  play(patterns[i]);
}

function pick(i) {
  if (!document.activeElement.closest("aside")) origin = document.activeElement;
  choose(i);
  byId("chosen").scrollIntoView({ block: "nearest" });
  byId("chosen").focus({ preventScroll: true });
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-pattern]");
  if (button) pick(+button.dataset.pattern);
});
document.querySelector("aside").onkeydown = ({ key }) => {
  if (key === "Escape") origin?.focus();
};
for (const input of document.querySelectorAll("[name=class], #species")) input.onchange = filter;
byId("more").onclick = () => {
  listed += 2 * PAGE;
  gallery(inView());
};
timeline(byId("time"), byId("through"), filter);
filter();
choose(+document.querySelector("[data-pattern]").dataset.pattern);
await makeMap(pick, gallery);
