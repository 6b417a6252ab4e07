// The match in 3D: the level, the players, their shots, smoke, zones and objectives.

const TRACER_S = 0.15;
const worldRaster = new Raster(720, 405);

/** Hitboxes behind a wall are drawn faintly, so that following through it shows.
 * @type {(pen: Pen, scene: Scene, figures: Figure[], lens: Lens, raster: Raster) => void} */
function drawFigures(pen, scene, figures, lens, raster) {
  const capsules = figures.flatMap(({ stance: [x, y, z, yaw, crouch], team, ends_cm }) => {
    const sin = Math.sin(yaw * RADIANS);
    const cos = Math.cos(yaw * RADIANS);
    return scene.bones.map((bone, index) => {
      const ends = [0, 1].map((end) => {
        if (ends_cm) return plus([x, y, z], ends_cm[2 * index + end], 0.01);
        const [side, up, back] = blend(bone.standing[end], bone.crouched[end], crouch);
        return [x + side * cos + back * sin, y + up, z + back * cos - side * sin];
      });
      return { bone, team, pixels: lens.pixels(ends) };
    });
  });
  const inView = capsules.filter(({ pixels }) => pixels.length === 2 && Math.abs(pixels[0][0] - lens.width / 2) < lens.width);
  for (const { bone, team, pixels } of inView.sort((one, other) => one.pixels[0][2] - other.pixels[0][2])) {
    const middle = blend(pixels[0], pixels[1], 0.5);
    const thickness = 2 * bone.radius_m * lens.focal * middle[2];
    const isHidden = raster.hides(middle, lens);
    // A line of no length is not drawn, and a head can be a sphere.
    const line = [pixels[0], plus(pixels[1], [0.01, 0, 0])];
    pen.globalAlpha = isHidden ? 0.25 : 1;
    if (!isHidden) stroke(pen, line, COLOURS.dark, thickness + 2);
    stroke(pen, line, bone.part === "head" ? "#f2f6fa" : TEAM_COLOURS[team], thickness);
  }
  pen.globalAlpha = 1;
}

/** @type {(pen: Pen, scene: Scene, time: number, lens: Lens, raster: Raster) => void} */
function drawSmoke(pen, scene, time, lens, raster) {
  for (const { centre, radius_m } of cloudsAt(scene, time)) {
    const distance_m = Math.hypot(...minus(centre, lens.eye));
    if (distance_m < radius_m) {
      disc(pen, [lens.width / 2, lens.height / 2], lens.width, "#c8ccd499");
      continue;
    }
    for (const pixel of lens.pixels([raised(centre, 0.2)])) {
      const isHidden = raster.hides([pixel[0], pixel[1], 1 / Math.max(distance_m - radius_m, NEAR_M)], lens);
      disc(pen, pixel, radius_m * lens.focal * pixel[2], isHidden ? "#c8ccd41a" : "#c8ccd499");
    }
  }
}

/** @type {(pen: Pen, lens: Lens) => void} */
function drawCrosshair(pen, { width, height }) {
  const centre = [width / 2, height / 2];
  for (const way of [[1, 0], [-1, 0], [0, 1], [0, -1]]) stroke(pen, [plus(centre, way, 7), plus(centre, way, 17)], "#fff", 2);
}

/** @type {(pen: Pen, scene: Scene, time: number, lens: Lens) => void} */
function drawObjectives(pen, scene, time, lens) {
  for (const { label: text, colour, at } of entitiesAt(scene, time)) {
    for (const [x, y] of lens.pixels([raised(at, 0.4)])) {
      stroke(pen, [[x, y - 9], [x + 7, y], [x, y + 9], [x - 7, y], [x, y - 9]], colour, 3);
      label(pen, text, [x + 13, y + 5], colour);
    }
  }
}

/** `eyes` is the player who is looked out of, if any.
 * @type {(canvas: HTMLCanvasElement, scene: Scene, time: number, camera: Camera, eyes: Track | undefined) => void} */
function drawWorld(canvas, scene, time, camera, eyes) {
  const pen = penOf(canvas);
  const lens = new Lens(camera, canvas);
  worldRaster.draw(scene, time, camera, !eyes);
  pen.drawImage(worldRaster.canvas, 0, 0, canvas.width, canvas.height);

  const living = scene.tracks.flatMap((track) => {
    const pose = poseAt(track, time);
    return pose && track !== eyes ? [{ track, pose }] : [];
  });
  const figures = living.map(({ pose }) => ({ stance: [...pose.feet, pose.yaw, pose.crouch], team: pose.team }));
  drawFigures(pen, scene, figures, lens, worldRaster);
  for (const shot of scene.tracks.flatMap((track) => between(track.shots, time - TRACER_S, time))) {
    const muzzle = raised(shot.eye, -0.15);
    stroke(pen, lens.outline([lens.place(muzzle), lens.place(shotEnd(shot))]), shot.hit ? COLOURS.hit : "#ffffff80", 1.5);
  }
  drawSmoke(pen, scene, time, lens, worldRaster);
  for (const { track, pose } of living) {
    for (const [x, y, near] of lens.pixels([raised(pose.feet, pose.eye_m + 0.3)])) {
      const isHidden = worldRaster.hides([x, y, near], lens);
      if (isHidden && living.length > 12) continue;
      pen.globalAlpha = isHidden ? 0.4 : 1;
      label(pen, track.name.slice(0, 20), [x, y - 8], TEAM_COLOURS[pose.team], "center");
      stroke(pen, [[x - 15, y - 2], [x - 15 + 0.3 * Math.min(pose.health, 100), y - 2]], TEAM_COLOURS[pose.team], 3);
    }
  }
  pen.globalAlpha = 1;
  drawObjectives(pen, scene, time, lens);
  if (eyes) drawCrosshair(pen, lens);
}
