// What every page has: its data, its charts and its tabs.

const dark = matchMedia("(prefers-color-scheme: dark)");
const touch = matchMedia("(pointer: coarse)").matches;
const drawn = new Set();

export const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
export const byId = (id) => document.getElementById(id);
export const data = JSON.parse(byId("data")?.textContent ?? "null");

/** Make an element. Children that are strings stay text. */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function shown(value) {
  if (Array.isArray(value)) return value.map(shown).join(", ");
  if (typeof value !== "number") return String(value);
  return Number.isInteger(value) ? value.toLocaleString("en") : String(+value.toPrecision(4));
}

export function list(element, pairs) {
  element.replaceChildren(
    ...pairs.map(([key, value]) =>
      make("div", {}, make("dt", {}, key), make("dd", {}, shown(value))),
    ),
  );
}

function colours() {
  const style = getComputedStyle(document.documentElement);
  return ["--ink", "--line"].map((name) => style.getPropertyValue(name));
}

/** Draw a chart in the page's colours. */
export function plot(element, { data: traces, layout }, config = {}) {
  const [ink, line] = colours();
  const axis = { gridcolor: line, zerolinecolor: line, title: { standoff: 8 } };
  const template = {
    layout: {
      paper_bgcolor: "#0000",
      plot_bgcolor: "#0000",
      colorway: [ink],
      font: { family: "system-ui, sans-serif", color: ink },
      margin: { l: 60, r: 32, t: 12, b: 48 },
      legend: { orientation: "h", y: 1.01, yanchor: "bottom", tracegroupgap: 0 },
      modebar: { bgcolor: "#0000", color: "#888", activecolor: ink, orientation: "v" },
      dragmode: touch ? false : "zoom", // A finger must be able to scroll past.
      xaxis: axis,
      yaxis: axis,
    },
  };
  const buttons = [["zoomIn2d", "zoomOut2d", "resetScale2d"]];
  const usual = { responsive: true, displaylogo: false, showTips: false, modeBarButtons: buttons };
  drawn.add(element);
  element.options = config;
  return Plotly.react(element, traces, { ...layout, template }, { ...usual, ...config });
}

/** Drive a slider from a button, and call `show` with its value whenever that changes. */
export function timeline(slider, button, show) {
  let timer = null;
  const move = (value) => {
    slider.value = value;
    show(+slider.value);
  };
  const play = (on) => {
    clearInterval(timer);
    timer = on ? setInterval(step, 150) : null;
    button.textContent = on ? "Pause" : "Play";
  };
  const step = () => {
    move(+slider.value + Math.ceil(slider.max / 60));
    if (slider.value === slider.max) play(false);
  };
  slider.oninput = () => {
    play(false);
    move(slider.value);
  };
  button.onclick = () => {
    if (slider.value === slider.max) slider.value = slider.min;
    play(!timer);
  };
}

dark.onchange = () => {
  for (const element of drawn) plot(element, element, element.options);
};

// A chart is drawn when it is first about to be seen, so a long page opens at once.
const watcher = new IntersectionObserver(
  async (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      watcher.unobserve(target);
      await plot(target, JSON.parse(target.nextElementSibling.textContent));
      const alerts = [...(target.closest("section")?.querySelectorAll("[data-alert]") ?? [])];
      target.on("plotly_click", ({ points }) =>
        alerts.find((one) => one.dataset.alert === points[0].customdata)?.focus(),
      );
    }
  },
  { rootMargin: "300px" },
);
for (const element of document.querySelectorAll(".plot:has(+ script)")) watcher.observe(element);

const tabs = [...document.querySelectorAll("[role=tab]")];
tabs.forEach((tab, number) => {
  tab.onclick = () => {
    for (const other of tabs) {
      other.ariaSelected = other === tab;
      other.tabIndex = other === tab ? 0 : -1;
      byId(other.getAttribute("aria-controls")).hidden = other !== tab;
    }
    tab.focus();
    dispatchEvent(new Event("resize"));
  };
  tab.onkeydown = ({ key }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (step) tabs.at((number + step) % tabs.length).click();
  };
});
