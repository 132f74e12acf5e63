// Line charts of the last half minute. Unknown values and silences are gaps, never lines.

const SPAN_S = 30;
const MAX_GAP_S = 0.4;
const LEFT_PX = 34;

function shape(name, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.textContent = text;
  return made;
}

function outline(points, x, y) {
  let before = -Infinity;
  const steps = points.map(([time, value]) => {
    const joined = time - before <= MAX_GAP_S;
    before = value === null ? -Infinity : time;
    return value === null ? "" : `${joined ? "L" : "M"}${x(time).toFixed(1)} ${y(value).toFixed(1)}`;
  });
  return steps.join("");
}

// `lines` maps a CSS class to its [time, value] points. `levels` are [value, label, CSS class].
export function draw(svg, lines, levels, { timeAxis = false } = {}) {
  const { width, height } = svg.getBoundingClientRect();
  const values = levels.map(([value]) => value);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const [top, bottom] = [6, height - (timeAxis ? 18 : 8)];
  const x = (time) => width + (time / SPAN_S) * (width - LEFT_PX);
  const y = (value) => bottom - ((value - low) / (high - low)) * (bottom - top);
  const parts = [];
  for (const [value, label, kind = ""] of levels) {
    const inside = kind === "chance";
    parts.push(shape("line", { x1: LEFT_PX, x2: width, y1: y(value), y2: y(value), class: kind }));
    const place = inside ? { x: LEFT_PX + 4, y: y(value) + 9 } : { x: 0, y: y(value) };
    parts.push(shape("text", place, label));
  }
  for (let time = 5 - SPAN_S; timeAxis && time <= 0; time += 5) {
    const place = { x: x(time), y: height - 6, "text-anchor": time ? "middle" : "end" };
    parts.push(shape("text", place, time ? `${-time} s ago` : "now"));
  }
  for (const [kind, points] of Object.entries(lines)) {
    parts.push(shape("path", { class: kind, d: outline(points, x, y) }));
  }
  svg.replaceChildren(...parts);
}
