// Vectors, times, pens and elements. Users' text only ever goes through textContent or fillText.

const COLOURS = { look: "#ffd866", enemy: "#7cc4ff", hit: "#ff6b5e", miss: "#8894a6", text: "#e3e8ef", line: "#39424f", dark: "#11151c", honest: "#6fd49a" };
const TEAMS = ["red", "blue", "green", "yellow"];
/** The first is for players without a team. */
const TEAM_COLOURS = ["#7cc4ff", "#ff8078", "#6aa6ff", "#6fd49a", "#f0d85a"];
const RADIANS = Math.PI / 180;

/** @type {(team: Team | null) => string} */
const teamColour = (team) => (team ? TEAM_COLOURS[TEAMS.indexOf(team) + 1] : COLOURS.text);
/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
/** @type {(degrees: number) => number} */
const wrap = (degrees) => degrees - 360 * Math.round(degrees / 360);
/** @type {(from: Vector, way: Vector, times?: number) => Vector} */
const plus = (from, way, times = 1) => from.map((part, axis) => part + way[axis] * times);
/** @type {(one: Vector, other: Vector) => Vector} */
const minus = (one, other) => plus(one, other, -1);
/** @type {(point: Vector, metres: number) => Vector} */
const raised = (point, metres) => plus(point, [0, metres, 0]);
/** @type {(one: Vector, other: Vector) => number} */
const dot = (one, other) => one[0] * other[0] + one[1] * other[1] + one[2] * other[2];
/** @type {(one: Vector, other: Vector) => Vector} */
const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];
/** @type {(from: Vector, to: Vector, share: number) => Vector} */
const blend = (from, to, share) => from.map((part, axis) => part + (to[axis] - part) * share);

/** @type {(yaw: number, pitch: number) => Vector} */
function direction(yaw, pitch) {
  const level = Math.cos(pitch * RADIANS);
  return [-Math.sin(yaw * RADIANS) * level, Math.sin(pitch * RADIANS), -Math.cos(yaw * RADIANS) * level];
}

/** The index of the last row at or before `time`, or -1.
 * @type {(rows: Timed[], time: number) => number} */
function indexAt(rows, time) {
  let low = 0;
  let high = rows.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rows[middle].time <= time + 1e-4) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** @type {<Row extends Timed>(rows: Row[], time: number) => Row | undefined} */
const rowAt = (rows, time) => rows[indexAt(rows, time)];
/** @type {<Row extends Timed>(rows: Row[], from: number, to: number) => Row[]} */
const between = (rows, from, to) => rows.slice(indexAt(rows, from) + 1, indexAt(rows, to) + 1);

/** @type {(time: number, decimals?: number) => string} */
function clock(time, decimals = 2) {
  if (time < 0) return `-${clock(-time, decimals)}`;
  const seconds = Math.floor((time % 60) * 10 ** decimals + 1e-6) / 10 ** decimals;
  return `${Math.floor(time / 60)}:${seconds < 10 ? "0" : ""}${seconds.toFixed(decimals)}`;
}

/** @type {(pen: Pen, points: Vector[], colour: string, width: number) => void} */
function stroke(pen, points, colour, width) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width, lineCap: "round", lineJoin: "round" });
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.stroke();
}

/** @type {(pen: Pen, centre: Vector, radius: number, colour: string, isHollow?: boolean) => void} */
function disc(pen, [x, y], radius, colour, isHollow) {
  Object.assign(pen, { fillStyle: colour, strokeStyle: colour, lineWidth: 2 });
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  if (isHollow) pen.stroke();
  else pen.fill();
}

/** @type {(pen: Pen, text: string, at: Vector, colour: string, align?: CanvasTextAlign, size?: number) => void} */
function label(pen, text, [x, y], colour, align = "left", size = 16) {
  Object.assign(pen, { fillStyle: colour, font: `${size}px system-ui, sans-serif`, textAlign: align });
  pen.fillText(text, x, y);
}

/** @type {(canvas: HTMLCanvasElement) => Pen} */
const penOf = (canvas) => /** @type {Pen} */ (canvas.getContext("2d"));
/** @type {(width: number, height: number) => HTMLCanvasElement} */
const newCanvas = (width, height) => Object.assign(document.createElement("canvas"), { width, height });
/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {(id: string) => HTMLCanvasElement} */
const canvasById = (id) => /** @type {HTMLCanvasElement} */ (byId(id));
/** @type {(id: string) => HTMLInputElement | HTMLSelectElement} */
const fieldById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @type {(tag: string, text: string, className?: string, ...children: (Node | string)[]) => HTMLElement} */
function element(tag, textContent, className = "", ...children) {
  const made = Object.assign(document.createElement(tag), { textContent, className });
  made.append(...children);
  return made;
}

/** @type {(text: string, className: string, onclick: () => void, ...children: (Node | string)[]) => HTMLElement} */
const button = (text, className, onclick, ...children) => Object.assign(element("button", text, className, ...children), { onclick });
