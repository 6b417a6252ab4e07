// The level from above, with the players and their latest shots.

const TRACER_S = 0.25;

function mapProjection(scene, canvas) {
  const [least, greatest] = scene.bounds;
  const scale = (canvas.width - 24) / Math.max(greatest[0] - least[0], greatest[2] - least[2], 1);
  const centre = blend(least, greatest, 0.5);
  return ([x, , z]) => [canvas.width / 2 + (x - centre[0]) * scale, canvas.height / 2 + (z - centre[2]) * scale];
}

// Floors below `cut`, lighter as they rise, and the outline of all that reaches through it.
function drawFloorPlan(scene, cut, { width, height }) {
  const plan = Object.assign(document.createElement("canvas"), { width, height });
  const pen = plan.getContext("2d"), project = mapProjection(scene, plan);
  const top = ({ points }) => Math.max(...points.map((point) => point[1]));
  const floors = scene.triangles.filter((one) => Math.abs(one.normal[1]) > 0.5 && one.points.some((point) => point[1] < cut));
  for (const floor of floors.sort((one, other) => top(one) - top(other))) {
    const shade = `hsl(216 18% ${Math.min(38, Math.max(14, 29 + 4 * (top(floor) - cut)))}%)`;
    stroke(pen, [...floor.points, floor.points[0]].map(project), shade, 1);
    pen.fillStyle = shade;
    pen.fill();
  }
  for (const { points } of scene.triangles) {
    const crossings = points.flatMap((from, corner) => {
      const to = points[(corner + 1) % 3];
      return from[1] < cut === to[1] < cut ? [] : [blend(from, to, (cut - from[1]) / (to[1] - from[1]))];
    });
    if (crossings.length) stroke(pen, crossings.map(project), "#aab6c8", 2);
  }
  return plan;
}

function drawMap(canvas, scene, chosen, time) {
  const pen = canvas.getContext("2d"), project = mapProjection(scene, canvas);
  const floor = (chosen.poses[Math.max(0, indexAt(chosen.poses, time))]?.feet ?? scene.bounds[0])[1];
  const cut = Math.floor(floor + 0.1) + 1.45;
  if (scene.plan?.cut !== cut) scene.plan = { cut, image: drawFloorPlan(scene, cut, canvas) };
  pen.clearRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(scene.plan.image, 0, 0);

  for (const seat of scene.seats) {
    for (const shot of between(seat.shots, time - TRACER_S, time)) {
      const end = direction(...shot.pellets[0]).map((part, axis) => shot.eye[axis] + part * shot.reach_m);
      stroke(pen, [project(shot.eye), project(end)], shot.hit ? COLOURS.hit : COLOURS.miss, seat === chosen ? 2 : 1);
    }
  }
  for (const seat of scene.seats) {
    const pose = poseAt(seat, time);
    if (!pose) continue;
    const [x, y] = project(pose.feet), [right, , down] = direction(pose.yaw, 0);
    const [colour, reach] = seat === chosen ? [COLOURS.look, 70] : [COLOURS.enemy, 15];
    stroke(pen, [[x, y], [x + right * reach, y + down * reach]], colour, 2);
    disc(pen, [x, y], 6, colour, Math.abs(pose.feet[1] - floor) > 2);
    label(pen, seat.name.slice(0, 20), [x, y - 11], COLOURS.text, "center");
  }
}
