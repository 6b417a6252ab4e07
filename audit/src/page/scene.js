// Unpacks a scene, and answers where things were at a given time. scene.rs writes the form.

const COLOURS = { look: "#ffd866", enemy: "#7cc4ff", hit: "#ff6b5e", miss: "#8894a6", text: "#e3e8ef", line: "#39424f" };
const RADIANS = Math.PI / 180;

const wrap = (degrees) => degrees - 360 * Math.round(degrees / 360);
const minus = (one, other) => one.map((part, axis) => part - other[axis]);
const dot = (one, other) => one[0] * other[0] + one[1] * other[1] + one[2] * other[2];
const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];
const blend = (from, to, share) => from.map((part, axis) => part + (to[axis] - part) * share);

function direction(yaw, pitch) {
  const level = Math.cos(pitch * RADIANS);
  return [-Math.sin(yaw * RADIANS) * level, Math.sin(pitch * RADIANS), -Math.cos(yaw * RADIANS) * level];
}

// Rows of whole numbers, each written as its change from the row before.
function unpackRows(changes, width, toObject) {
  const rows = [], row = Array(width).fill(0);
  for (let at = 0; at < changes.length; at += width) {
    for (let column = 0; column < width; column++) row[column] += changes[at + column];
    rows.push(toObject(row));
  }
  return rows;
}

function unpack(scene) {
  if (scene.triangles) return scene;
  const corners = unpackRows(scene.corners_cm, 3, (row) => row.map((part) => part / 100));
  scene.triangles = [];
  for (let at = 0; at < corners.length; at += 3) {
    const points = corners.slice(at, at + 3);
    const normal = cross(minus(points[1], points[0]), minus(points[2], points[0]));
    const size = Math.hypot(...normal) || 1;
    scene.triangles.push({ points, normal: normal.map((part) => part / size) });
  }
  for (const seat of scene.seats) {
    seat.poses = unpackRows(seat.poses, 6, ([ms, x, y, z, yaw, life]) =>
      ({ time: ms / 1000, feet: [x / 100, y / 100, z / 100], yaw, life }));
    seat.looks = unpackRows(seat.looks, 6, ([ms, yaw, pitch, enemy, enemyYaw, enemyPitch]) =>
      ({ time: ms / 1000, yaw: yaw / 100, pitch: pitch / 100, enemy, enemyYaw: enemyYaw / 100, enemyPitch: enemyPitch / 100 }));
    for (const shot of seat.shots) shot.time = shot.ms / 1000;
  }
  return scene;
}

// The index of the last row at or before `time`, or -1.
function indexAt(rows, time) {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rows[middle].time <= time + 1e-4) low = middle + 1; else high = middle;
  }
  return low - 1;
}

const between = (rows, from, to) => rows.slice(indexAt(rows, from) + 1, indexAt(rows, to) + 1);

// Nothing while the player is dead or away.
function poseAt(seat, time) {
  const index = indexAt(seat.poses, time), from = seat.poses[index], to = seat.poses[index + 1];
  if (!from || time - from.time > 0.2) return null;
  if (!to || to.life !== from.life || to.time - from.time > 0.2) return from;
  const share = (time - from.time) / (to.time - from.time);
  return { feet: blend(from.feet, to.feet, share), yaw: from.yaw + wrap(to.yaw - from.yaw) * share };
}

function stroke(pen, points, colour, width) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width, lineCap: "round", lineJoin: "round" });
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.stroke();
}

function disc(pen, [x, y], radius, colour, isHollow) {
  Object.assign(pen, { fillStyle: colour, strokeStyle: colour, lineWidth: 2 });
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  if (isHollow) pen.stroke(); else pen.fill();
}

function label(pen, text, [x, y], colour, align = "left") {
  Object.assign(pen, { fillStyle: colour, font: "14px system-ui, sans-serif", textAlign: align });
  pen.fillText(text, x, y);
}
