// The level from above, with the players, their latest shots and the objectives.

/** The plan is cut at heights this far apart, so that a stair does not have it drawn again at each step. */
const CUT_STEP_M = 1;
const MOST_PLANS = 32;

/** @type {(scene: Scene, canvas: HTMLCanvasElement) => (point: Vector) => Vector} */
function mapProjection({ bounds: [least, greatest] }, { width, height }) {
  const scale = Math.min((width - 24) / (greatest[0] - least[0] || 1), (height - 24) / (greatest[2] - least[2] || 1));
  const centre = blend(least, greatest, 0.5);
  return ([x, , z]) => [width / 2 + (x - centre[0]) * scale, height / 2 + (z - centre[2]) * scale];
}

/** Outlines all that reaches through the height `cut`.
 * @type {(pen: Pen, corners: Corners, cut: number, project: (point: Vector) => Vector, colour: string) => void} */
function strokeCut(pen, corners, cut, project, colour) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: 2 });
  pen.beginPath();
  for (let at = 0; at < corners.length; at += 9) {
    if (corners[at + 1] < cut === corners[at + 4] < cut && corners[at + 1] < cut === corners[at + 7] < cut) continue;
    const points = [0, 3, 6].map((corner) => [...corners.subarray(at + corner, at + corner + 3)]);
    const [from, to] = points.flatMap((one, corner) => {
      const next = points[(corner + 1) % 3];
      return one[1] < cut === next[1] < cut ? [] : [project(blend(one, next, (cut - one[1]) / (next[1] - one[1])))];
    });
    pen.moveTo(from[0], from[1]);
    pen.lineTo(to[0], to[1]);
  }
  pen.stroke();
}

/** The floors below `cut`, lighter as they rise, and the walls at that height.
 * @type {(scene: Scene, cut: number, size: HTMLCanvasElement) => HTMLCanvasElement} */
function drawFloorPlan(scene, cut, size) {
  const { corners } = scene;
  const raster = new Raster(size.width, size.height);
  const project = mapProjection(scene, size);
  /** @type {(at: number) => Vector} */
  const pixelOf = (at) => [...project([corners[at], 0, corners[at + 2]]), 1 + corners[at + 1] - scene.bounds[0][1]];
  for (let at = 0; at < corners.length; at += 9) {
    const isBelow = Math.min(corners[at + 1], corners[at + 4], corners[at + 7]) < cut;
    if (isBelow) raster.fill(pixelOf(at), pixelOf(at + 3), pixelOf(at + 6), 1);
  }
  const colours = new Uint32Array(raster.image.data.buffer);
  raster.nearness.forEach((height, pixel) => {
    const light = 40 + 70 * Math.min(1, (height - 1) / (cut - scene.bounds[0][1]));
    if (height > 0) colours[pixel] = 0xff000000 | ((light * 1.15) << 16) | ((light * 0.93) << 8) | (light * 0.8);
  });
  const pen = penOf(raster.canvas);
  pen.putImageData(raster.image, 0, 0);
  strokeCut(pen, corners, cut, project, "#aab6c8");
  for (const { name, corners: [least, greatest] } of scene.zones) {
    const [[left, top], [right, bottom]] = [least, greatest].map(project);
    stroke(pen, [[left, top], [right, top], [right, bottom], [left, bottom], [left, top]], "#ffd86655", 1);
    label(pen, name, [left + 3, bottom - 4], "#ffd866aa", "left", 13);
  }
  return raster.canvas;
}

/** @type {(canvas: HTMLCanvasElement, scene: Scene, chosen: Track, time: number) => void} */
function drawMap(canvas, scene, chosen, time) {
  const pen = penOf(canvas);
  const project = mapProjection(scene, canvas);
  const floor = (nearestPose(chosen, time)?.feet ?? scene.bounds[0])[1];
  const cut = Math.floor((floor + 0.1) / CUT_STEP_M) * CUT_STEP_M + 1.45;
  const plan = scene.plans.get(cut) ?? drawFloorPlan(scene, cut, canvas);
  if (scene.plans.size > MOST_PLANS) scene.plans.clear();
  scene.plans.set(cut, plan);
  pen.clearRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(plan, 0, 0);

  for (const mover of scene.movers) strokeCut(pen, moverAt(mover, time), cut, project, "#e0a45a");
  for (const { centre, radius_m } of cloudsAt(scene, time)) {
    disc(pen, project(centre), project(plus(centre, [radius_m, 0, 0]))[0] - project(centre)[0], "#c8ccd480");
  }
  for (const shot of scene.tracks.flatMap((track) => between(track.shots, time - TRACER_S, time))) {
    stroke(pen, [project(shot.eye), project(shotEnd(shot))], shot.hit ? COLOURS.hit : COLOURS.miss, 1);
  }
  for (const track of scene.tracks) {
    const pose = poseAt(track, time);
    if (!pose) continue;
    const centre = project(pose.feet);
    const [right, , down] = direction(pose.yaw, 0);
    const colour = TEAM_COLOURS[pose.team];
    stroke(pen, [centre, plus(centre, [right, down], track === chosen ? 60 : 14)], track === chosen ? "#fff" : colour, 2);
    disc(pen, centre, 6, colour, Math.abs(pose.feet[1] - floor) > 2);
    if (track === chosen) disc(pen, centre, 10, "#fff", true);
  }
  for (const { label: text, colour, at } of entitiesAt(scene, time)) label(pen, `◆ ${text}`, plus(project(at), [-6, -8]), colour);
}
