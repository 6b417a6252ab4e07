// Each check's picture: what it scored of a player, on the same axes as honest play.

const MARGIN = { left: 52, right: 14, top: 30, bottom: 50 };
const MATCH_TIME = { label: "seconds into the match" };

/** @type {Backdrop} */
function drawBody(pen, place) {
  const metre = place([1, 0])[0] - place([0, 0])[0];
  stroke(pen, [place([0, -0.35]), place([0, -1.45])], COLOURS.line, 0.48 * metre);
  disc(pen, place([0, 0]), 0.13 * metre, COLOURS.line);
}

/** @type {(least: Vector, greatest: Vector) => Backdrop} */
const shadedBox = (least, greatest) => (pen, place) => {
  const [[left, bottom], [right, top]] = [least, greatest].map(place);
  pen.fillStyle = "#ff6b5e26";
  pen.fillRect(left, top, right - left, bottom - top);
};

/** These checks judge the shots of `precision`, and share its picture. */
const PICTURE_OF = new Map([["aim-point", "precision"], ["combined", "precision"]]);

/** @type {Record<string, Plot>} */
const PLOTS = {
  precision: {
    x: { label: "metres to the side", range: [-2, 2] },
    y: { label: "metres above the enemy's eye", range: [-2, 1] },
    hint: "Where each shot at a moving enemy was aimed. A person's shots scatter; an aimbot's bunch on one point.",
    backdrop: drawBody,
  },
  snapping: {
    x: { label: "ms from the first shot", range: [-150, 60] },
    y: { label: "degrees towards the enemy, each frame", range: [-2, 6] },
    hint: "Each line is one first shot. A hand speeds up and slows down; a snap is a lone spike as the shot leaves.",
  },
  tracking: {
    x: { label: "the enemy's change of course (°)", range: [-1.5, 1.5] },
    y: { label: "the look's, in the same instant (°)", range: [-3, 3] },
    hint: "A person answers late, which makes a shapeless cloud. An aimbot's dots lie along the rising line.",
    backdrop: (pen, place) => stroke(pen, [place([-1.5, -1.5]), place([1.5, 1.5])], "#ff6b5e66", 2),
  },
  "silent-aim": {
    x: { label: "ms from the shot", range: [-60, 60] },
    y: { label: "degrees off the look's path", range: [0, 4] },
    hint: "Each line is one shot. Silent aim leaves the path for the shot alone, which makes a spike at 0.",
  },
  trigger: {
    x: MATCH_TIME,
    y: { label: "ms from meeting the enemy to firing", range: [-15, 300] },
    hint: "Each dot is a first shot on an enemy. A person's delays scatter; a triggerbot's form a level line.",
  },
  recoil: {
    x: { label: "the random part of the kick (°)", range: [-0.8, 0.8] },
    y: { label: "the look's answer in the next frame (°)", range: [-0.8, 0.8] },
    hint: "Nobody can foresee a random kick, so honest dots ignore it. A script's dots fall from left to right.",
    backdrop: (pen, place) => stroke(pen, [place([-0.8, 0.8]), place([0.8, -0.8])], "#ff6b5e66", 2),
  },
  "recoil-pattern": {
    x: { label: "ms from the shot", range: [0, 100] },
    y: { label: "share of the kick pulled back", range: [-1, 2] },
    hint: "Each line is one shot of a spray. A hand pulls in a slope; a script jumps to 1 in a single frame.",
  },
  walls: {
    x: { label: "degrees from a hidden enemy", range: [0, 16] },
    y: { label: "share of its movement followed", range: [-3, 4] },
    hint: "Each dot is a quarter second with an unseen, unheard enemy ahead. In the shaded box the crosshair follows it.",
    backdrop: shadedBox([0, 0.4], [4, 2.5]),
  },
  "view-time": {
    x: MATCH_TIME,
    y: { label: "ms older than its other views", range: [-5, 120] },
    hint: "Each dot is a trigger press. An honest one claims the same view as the commands around it, and lies at 0.",
  },
  "fast-clock": {
    x: MATCH_TIME,
    y: { label: "ms that commands come early" },
    hint: "An honest client sends just ahead of the match, and stays there. A fast clock runs far ahead.",
  },
  hoarding: {
    x: MATCH_TIME,
    y: { label: "ms held back for the shot", range: [-5, 150] },
    hint: "Each dot is a first shot. A link does not know when its player fires, so honest dots lie at 0.",
  },
  "impossible-fields": {
    x: MATCH_TIME,
    y: { label: "impossible values in 3 s" },
    hint: "An honest client sends none.",
  },
};

/** @type {(axis: Axis, marks: Mark[], index: number) => Vector} */
function rangeOf(axis, marks, index) {
  const values = marks.flatMap((mark) => mark.path.map((point) => point[index]));
  return axis.range ?? [Math.min(0, ...values), Math.max(1, ...values) * 1.05];
}

/** @type {(range: Vector) => number[]} */
function ticksOf([least, greatest]) {
  const power = 10 ** Math.floor(Math.log10((greatest - least) / 5));
  const step = power * ([1, 2, 5].find((times) => (greatest - least) / (power * times) <= 6) ?? 10);
  const first = Math.ceil(least / step);
  return Array.from({ length: Math.floor(greatest / step) - first + 1 }, (_, index) => Number(((first + index) * step).toPrecision(6)));
}

/** Marks beyond the axes are drawn at their edge. `beside` are the marks of the other picture, which share the axes.
 * Gives the time of the mark that is nearest to a pixel.
 * @type {(canvas: HTMLCanvasElement, plot: Plot, marks: Mark[], beside: Mark[], colour: string) => (pixel: Vector) => number | undefined} */
function drawPicture(canvas, plot, marks, beside, colour) {
  const pen = penOf(canvas);
  const { width, height } = canvas;
  const xRange = rangeOf(plot.x, plot.x === MATCH_TIME ? marks : [...marks, ...beside], 0);
  const yRange = rangeOf(plot.y, [...marks, ...beside], 1);
  /** @type {(value: number, range: Vector) => number} */
  const shareOf = (value, [least, greatest]) => clamp((value - least) / (greatest - least), 0, 1);
  /** @type {(point: Vector) => Vector} */
  const place = ([x, y]) => [
    MARGIN.left + shareOf(x, xRange) * (width - MARGIN.left - MARGIN.right),
    height - MARGIN.bottom - shareOf(y, yRange) * (height - MARGIN.top - MARGIN.bottom),
  ];

  pen.clearRect(0, 0, width, height);
  for (const x of ticksOf(xRange)) {
    stroke(pen, yRange.map((y) => place([x, y])), x === 0 ? "#566174" : "#262e3b", 1);
    label(pen, `${x}`, [place([x, 0])[0], height - MARGIN.bottom + 20], COLOURS.miss, "center", 18);
  }
  for (const y of ticksOf(yRange)) {
    stroke(pen, xRange.map((x) => place([x, y])), y === 0 ? "#566174" : "#262e3b", 1);
    label(pen, y.toLocaleString("en", { notation: "compact" }), [MARGIN.left - 7, place([0, y])[1] + 6], COLOURS.miss, "right", 18);
  }
  label(pen, plot.x.label, [width - MARGIN.right, height - 7], "#9aa6b8", "right", 19);
  label(pen, plot.y.label, [8, 20], "#9aa6b8", "left", 19);
  plot.backdrop?.(pen, place);

  const drawn = marks.map(({ time_s, path }) => ({ time_s, pixels: path.map(place) }));
  pen.globalAlpha = 0.6;
  for (const { pixels } of drawn) {
    if (pixels.length === 1) disc(pen, pixels[0], 3.2, colour);
    else stroke(pen, pixels, colour, 1.8);
  }
  pen.globalAlpha = 1;
  return (to) => {
    const gaps = drawn.map(({ pixels }) => Math.min(...pixels.map((pixel) => Math.hypot(...minus(pixel, to)))));
    return drawn[gaps.indexOf(Math.min(...gaps))]?.time_s;
  };
}

/** Draws a check's picture of a player beside honest play. A click on a mark goes to its moment.
 * @type {(check: string, player: Player, scene: Scene, standIn: Pictures, goTo: (time: number) => void) => void} */
function showPictures(check, player, scene, standIn, goTo) {
  const name = PICTURE_OF.get(check) ?? check;
  const marks = scene.pictures[player.id]?.[name] ?? [];
  const peer = scene.honest.find(([peerName, pictures]) => peerName !== player.name && (pictures[name]?.length ?? 0) >= 10);
  const honestMarks = (peer?.[1] ?? standIn)[name] ?? [];
  const canvas = canvasById("picture");
  const timeNear = drawPicture(canvas, PLOTS[name], marks, honestMarks, COLOURS.look);
  drawPicture(canvasById("honest-picture"), PLOTS[name], honestMarks, marks, COLOURS.honest);
  byId("picture-title").textContent = marks.length ? player.name : `${player.name}: nothing in this file`;
  byId("honest-title").textContent = peer ? `Honest: ${peer[0]}, in this match` : "Honest: a bot, in another match";
  byId("hint").textContent = PLOTS[name].hint;
  canvas.onclick = ({ offsetX, offsetY }) => {
    const time = timeNear([offsetX, offsetY].map((part) => (part * canvas.width) / canvas.clientWidth));
    if (time !== undefined) goTo(time);
  };
}
