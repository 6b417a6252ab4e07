// One shot as the shooter saw it: the level, the hitboxes, the crosshair's path, and that path over time.

const NEAR_M = 0.05;
const [BEFORE_S, AFTER_S] = [0.6, 0.25];

// Looks along the shot's aim, zoomed so that the enemy and the miss both fit.
function cameraFor(shot, enemy, { width, height }) {
  const missDeg = enemy ? Math.hypot(wrap(enemy.enemyYaw - shot.aim[0]), enemy.enemyPitch - shot.aim[1]) : 25;
  const bodyDeg = Math.atan2(2, shot.distance_m ?? 10) / RADIANS;
  const halfHeightDeg = Math.min(40, Math.max(5, bodyDeg, missDeg * 1.3));
  const ahead = direction(...shot.aim), right = direction(shot.aim[0] - 90, 0), up = cross(right, ahead);
  const focal = height / 2 / Math.tan(halfHeightDeg * RADIANS);
  const turn = (vector) => [dot(vector, right), dot(vector, up), dot(vector, ahead)];
  const flatten = ([x, y, depth]) => [width / 2 + focal * x / depth, height / 2 - focal * y / depth, 1 / depth];
  const along = (yaw, pitch) => [turn(direction(yaw, pitch))].filter((way) => way[2] > NEAR_M).map(flatten);
  return { focal, flatten, along, place: (point) => turn(minus(point, shot.eye)) };
}

function clipToNear(points) {
  return points.flatMap((from, corner) => {
    const to = points[(corner + 1) % points.length], kept = from[2] >= NEAR_M ? [from] : [];
    return from[2] >= NEAR_M === to[2] >= NEAR_M ? kept : [...kept, blend(from, to, (NEAR_M - from[2]) / (to[2] - from[2]))];
  });
}

// Draws the level with a depth buffer, which it returns as one over each pixel's depth.
function drawLevel(pen, scene, camera, { width, height }) {
  const image = pen.createImageData(width, height), nearness = new Float32Array(width * height);
  const fill = (a, b, c, light) => {
    const area = (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1]);
    const span = (axis, size) => [
      Math.max(0, Math.ceil(Math.min(a[axis], b[axis], c[axis]))),
      Math.min(size - 1, Math.max(a[axis], b[axis], c[axis])),
    ];
    const [left, right] = span(0, width), [top, bottom] = span(1, height);
    for (let y = top; y <= bottom; y++) {
      for (let x = left; x <= right; x++) {
        const ofB = ((x - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (y - a[1])) / area;
        const ofC = ((b[0] - a[0]) * (y - a[1]) - (x - a[0]) * (b[1] - a[1])) / area;
        const near = a[2] + ofB * (b[2] - a[2]) + ofC * (c[2] - a[2]), pixel = y * width + x;
        if (!(ofB >= -1e-6 && ofC >= -1e-6 && ofB + ofC <= 1 + 1e-6 && near > nearness[pixel])) continue;
        nearness[pixel] = near;
        const shade = light * (0.45 + 0.55 / (1 + 0.04 / near));
        image.data[4 * pixel] = shade * 0.8;
        image.data[4 * pixel + 1] = shade * 0.9;
        image.data[4 * pixel + 2] = shade * 1.08;
        image.data[4 * pixel + 3] = 255;
      }
    }
  };
  for (const { points, normal } of scene.triangles) {
    const corners = clipToNear(points.map(camera.place)).map(camera.flatten);
    const light = 50 + 55 * Math.abs(dot(normal, [0.5, 0.85, 0.17]));
    for (let last = 2; last < corners.length; last++) fill(corners[0], corners[last - 1], corners[last], light);
  }
  pen.putImageData(image, 0, 0);
  return nearness;
}

// Hitboxes behind a wall are drawn faintly.
function drawBodies(pen, scene, shot, camera, nearness, width) {
  const capsules = shot.bodies.flatMap(([x, y, z, yaw, crouch]) => scene.bones.map((bone) => {
    const [sin, cos] = [Math.sin(yaw * RADIANS), Math.cos(yaw * RADIANS)];
    const ends = [0, 1].map((end) => blend(bone.standing[end], bone.crouched[end], crouch))
      .map(([side, up, back]) => camera.place([x + side * cos + back * sin, y + up, z + back * cos - side * sin]));
    return { bone, ends };
  })).filter(({ ends }) => ends.every((end) => end[2] > NEAR_M));
  for (const { bone, ends } of capsules.sort((one, other) => other.ends[0][2] - one.ends[0][2])) {
    const points = ends.map(camera.flatten), [x, y, near] = blend(...points, 0.5);
    const thickness = 2 * bone.radius_m * camera.focal * near;
    pen.globalAlpha = nearness[Math.round(y) * width + Math.round(x)] > near ? 0.25 : 1;
    stroke(pen, points, "#11151c", thickness + 2);
    stroke(pen, points, { head: "#c5e4ff", torso: COLOURS.enemy }[bone.part] ?? "#4f93cc", thickness);
  }
  pen.globalAlpha = 1;
}

function drawSight(canvas, scene, seat, shot) {
  const pen = canvas.getContext("2d"), now = seat.looks[indexAt(seat.looks, shot.time)];
  const enemy = now?.enemy ? now : null, camera = cameraFor(shot, enemy, canvas);
  drawBodies(pen, scene, shot, camera, drawLevel(pen, scene, camera, canvas), canvas.width);

  // The path is kept relative to the enemy, so that it shows how the aim closed in on someone who moved.
  // Recoil is known only at shots, so the path is the hand's alone, moved to end at the crosshair.
  const path = between(seat.looks, shot.time - BEFORE_S, shot.time).filter((look) => !enemy || look.enemy === enemy.enemy);
  const points = path.flatMap((look) => {
    const [yaw, pitch] = enemy ? [enemy.enemyYaw - look.enemyYaw, enemy.enemyPitch - look.enemyPitch] : [0, 0];
    return camera.along(look.yaw + yaw + shot.aim[0] - now.yaw, look.pitch + pitch + shot.aim[1] - now.pitch);
  });
  stroke(pen, points, COLOURS.look, 1.5);
  for (const point of points) disc(pen, point, 2.2, COLOURS.look);
  const [x, y] = [canvas.width / 2, canvas.height / 2];
  for (const [right, down] of [[1, 0], [-1, 0], [0, 1], [0, -1]]) {
    stroke(pen, [[x + 7 * right, y + 7 * down], [x + 17 * right, y + 17 * down]], "#fff", 2);
  }
  for (const point of shot.pellets.flatMap((pellet) => camera.along(...pellet))) {
    disc(pen, point, 4.5, shot.hit ? COLOURS.hit : "#fff", !shot.hit);
  }
  const degree = camera.focal * Math.tan(RADIANS), foot = canvas.height - 14;
  stroke(pen, [[14, foot], [14 + degree, foot]], COLOURS.text, 2);
  label(pen, "1°", [22 + degree, foot + 5], COLOURS.text);
}

function drawChart(canvas, seat, time) {
  const pen = canvas.getContext("2d"), { width, height } = canvas;
  pen.clearRect(0, 0, width, height);
  const looks = between(seat.looks, time - BEFORE_S, time + AFTER_S), now = looks[indexAt(looks, time)];
  if (!now) return;
  const yaws = looks.filter((look) => Math.abs(look.time - time) < 0.2)
    .flatMap((look) => look.enemy && look.enemy === now.enemy ? [look.yaw, look.enemyYaw] : [look.yaw]);
  const reachDeg = Math.ceil(Math.max(2, ...yaws.map((yaw) => 1.3 * Math.abs(wrap(yaw - now.yaw)))));
  const x = (when) => (when - time + BEFORE_S) / (BEFORE_S + AFTER_S) * width;
  const point = (when, yaw) => [x(when), height / 2 * (1 - wrap(yaw - now.yaw) / reachDeg)];

  for (const shot of between(seat.shots, time - BEFORE_S, time + AFTER_S)) {
    stroke(pen, [[x(shot.time), 0], [x(shot.time), height - 22]], shot.hit ? COLOURS.hit : COLOURS.miss, 1);
  }
  for (const ms of [-400, -200, 0, 200]) label(pen, `${ms} ms`, [x(time + ms / 1000), height - 6], COLOURS.miss, "center");
  label(pen, `${reachDeg}° left`, [6, 16], COLOURS.miss);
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
