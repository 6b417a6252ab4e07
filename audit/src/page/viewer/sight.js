// One shot as the shooter saw it: the level, the hitboxes, the crosshair's path, and that path over time.

const BEFORE_S = 0.6;
const AFTER_S = 0.25;
const sightRaster = new Raster(480, 240);

/** Looks along the shot's aim, zoomed so that the enemy and the miss both fit.
 * @type {(shot: Shot, enemy: Look | undefined) => Camera} */
function shotCamera({ eye, aim: [yaw, pitch], distance_m }, enemy) {
  const missDeg = enemy ? Math.hypot(wrap(enemy.enemyYaw - yaw), enemy.enemyPitch - pitch) : 25;
  const bodyDeg = Math.atan2(2, distance_m ?? 10) / RADIANS;
  const halfHeightDeg = clamp(Math.max(bodyDeg, missDeg * 1.3), 5, 40);
  return { eye, yaw, pitch, zoom: 0.5 / Math.tan(halfHeightDeg * RADIANS) };
}

/** The path is kept relative to the enemy, so that it shows how the aim closed in on someone who moved.
 * Recoil is known only at shots, so the path is the hand's alone, moved to end at the crosshair.
 * @type {(track: Track, shot: Shot, now: Look) => Vector[]} */
function aimPath(track, shot, now) {
  const looks = between(track.looks, shot.time - BEFORE_S, shot.time).filter((look) => !now.enemy || look.enemy === now.enemy);
  return looks.map((look) => {
    const [yaw, pitch] = now.enemy ? [now.enemyYaw - look.enemyYaw, now.enemyPitch - look.enemyPitch] : [0, 0];
    return plus(shot.eye, direction(look.yaw + yaw + shot.aim[0] - now.yaw, look.pitch + pitch + shot.aim[1] - now.pitch));
  });
}

/** @type {(canvas: HTMLCanvasElement, scene: Scene, track: Track, shot: Shot) => void} */
function drawSight(canvas, scene, track, shot) {
  const pen = penOf(canvas);
  const now = rowAt(track.looks, shot.time);
  const camera = shotCamera(shot, now?.enemy ? now : undefined);
  const lens = new Lens(camera, canvas);
  sightRaster.draw(scene, shot.time, camera, false);
  pen.drawImage(sightRaster.canvas, 0, 0, canvas.width, canvas.height);
  drawFigures(pen, scene, shot.bodies, lens, sightRaster);
  drawSmoke(pen, scene, shot.time, lens, sightRaster);

  const path = lens.pixels(now ? aimPath(track, shot, now) : []);
  stroke(pen, path, COLOURS.look, 1.5);
  for (const pixel of path) disc(pen, pixel, 2.2, COLOURS.look);
  drawCrosshair(pen, lens);
  for (const pixel of lens.pixels(shot.pellets.map(([yaw, pitch]) => plus(shot.eye, direction(yaw, pitch))))) {
    disc(pen, pixel, 4.5, shot.hit ? COLOURS.hit : "#fff", !shot.hit);
  }
  const degree = lens.focal * Math.tan(RADIANS);
  const foot = canvas.height - 14;
  stroke(pen, [[14, foot], [14 + degree, foot]], COLOURS.text, 2);
  label(pen, "1°", [22 + degree, foot + 5], COLOURS.text);
}

/** @type {(shot: Shot) => string} */
function describeShot({ number, weapon, outcome, enemy, error_deg, distance_m }) {
  const start = `Shot ${number}${weapon && `, ${weapon}`}: ${outcome}.`;
  if (error_deg === null || distance_m === null) return `${start} No enemy was in view.`;
  const side = error_deg > 0 ? "left" : "right";
  return `${start} Aimed ${Math.abs(error_deg).toFixed(2)}° ${side} of ${enemy ?? "an enemy"}, ${distance_m.toFixed(0)} m away.`;
}

/** @type {(canvas: HTMLCanvasElement, track: Track, time: number) => void} */
function drawChart(canvas, track, time) {
  const pen = penOf(canvas);
  const { width, height } = canvas;
  pen.clearRect(0, 0, width, height);
  const looks = between(track.looks, time - BEFORE_S, time + AFTER_S);
  const now = rowAt(looks, time);
  if (!now) return;
  const close = looks.filter((look) => Math.abs(look.time - time) < 0.2);
  const yaws = close.flatMap((look) => (look.enemy && look.enemy === now.enemy ? [look.yaw, look.enemyYaw] : [look.yaw]));
  const reachDeg = Math.ceil(Math.max(2, ...yaws.map((yaw) => 1.3 * Math.abs(wrap(yaw - now.yaw)))));
  /** @type {(when: number) => number} */
  const x = (when) => ((when - time + BEFORE_S) / (BEFORE_S + AFTER_S)) * width;
  /** @type {(when: number, yaw: number) => Vector} */
  const point = (when, yaw) => [x(when), (height / 2) * (1 - wrap(yaw - now.yaw) / reachDeg)];

  for (const shot of between(track.shots, time - BEFORE_S, time + AFTER_S)) {
    stroke(pen, [[x(shot.time), 0], [x(shot.time), height - 22]], shot.hit ? COLOURS.hit : COLOURS.miss, 1);
  }
  for (const ms of [-400, -200, 0, 200]) label(pen, `${ms} ms`, [x(time + ms / 1000), height - 6], COLOURS.miss, "center");
  label(pen, `${reachDeg}° left`, [6, 18], COLOURS.miss);
  label(pen, `${reachDeg}° right`, [6, height - 6], COLOURS.miss);
  looks.forEach((to, index) => {
    const from = looks[index - 1];
    if (!from || to.time - from.time > 0.15) return;
    if (to.enemy && to.enemy === from.enemy) {
      stroke(pen, [point(from.time, from.enemyYaw), point(to.time, to.enemyYaw)], COLOURS.enemy, 3);
    }
    stroke(pen, [point(from.time, from.yaw), point(to.time, to.yaw)], COLOURS.look, 2);
  });
}
