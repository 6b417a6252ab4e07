// Unpacks a scene, and answers where things were at a given time.

/** Poses further apart than this have a death or a gap between them. */
const LONGEST_STEP_S = 0.2;
/** @type {Map<PackedScene, Scene>} */
const unpacked = new Map();

/** Each row is written as its change from the row before.
 * @type {<Row>(changes: number[], width: number, toRow: (values: number[]) => Row) => Row[]} */
function unpackRows(changes, width, toRow) {
  const rows = [];
  const values = Array(width).fill(0);
  for (let at = 0; at < changes.length; at += width) {
    for (let column = 0; column < width; column++) values[column] += changes[at + column];
    rows.push(toRow(values));
  }
  return rows;
}

/** @type {(changes: number[]) => Corners} */
const unpackCorners = (changes) => Float32Array.from(unpackRows(changes, 3, (row) => row.map((cm) => cm / 100)).flat());

/** @type {(packed: PackedScene["tracks"][0]) => Track} */
function unpackTrack({ id, name, poses, looks, shots }) {
  return {
    id,
    name,
    poses: unpackRows(poses, 11, ([ms, x, y, z, yaw, pitch, life, crouch, eye, health, team]) => ({
      time: ms / 1000, feet: [x / 100, y / 100, z / 100], yaw: yaw / 10, pitch: pitch / 10, life, crouch: crouch / 10, eye_m: eye / 100, health, team,
    })),
    looks: unpackRows(looks, 6, ([ms, yaw, pitch, enemy, enemyYaw, enemyPitch]) => ({
      time: ms / 1000, yaw: yaw / 100, pitch: pitch / 100, enemy, enemyYaw: enemyYaw / 100, enemyPitch: enemyPitch / 100,
    })),
    shots: shots.map((shot) => ({ ...shot, time: shot.ms / 1000 })),
  };
}

/** @type {(packed: PackedScene) => Scene} */
function unpack(packed) {
  const known = unpacked.get(packed);
  if (known) return known;
  const tracks = packed.tracks.map(unpackTrack);
  const movers = packed.movers.map((mover) => ({
    ...mover,
    corners: unpackCorners(mover.corners_cm),
    shares: unpackRows(mover.shares, 2, ([ms, share]) => ({ time: ms / 1000, share: share / 1000 })),
  }));
  const trackById = new Map(tracks.map((track) => [track.id, track]));
  const corners = unpackCorners(packed.corners_cm);
  const scene = { ...packed, start_s: packed.start_s ?? 0, corners, movers, tracks, trackById, plans: new Map() };
  unpacked.set(packed, scene);
  return scene;
}

/** Nothing while the player is dead or away.
 * @type {(track: Track | undefined, time: number) => Pose | undefined} */
function poseAt(track, time) {
  if (!track) return undefined;
  const index = indexAt(track.poses, time);
  const from = track.poses[index];
  const to = track.poses[index + 1];
  if (!from || time - from.time > LONGEST_STEP_S) return undefined;
  if (!to || to.life !== from.life || to.time - from.time > LONGEST_STEP_S) return from;
  const share = (time - from.time) / (to.time - from.time);
  const [yaw, pitch, crouch, eye_m] = blend(
    [from.yaw, from.pitch, from.crouch, from.eye_m],
    [from.yaw + wrap(to.yaw - from.yaw), to.pitch, to.crouch, to.eye_m],
    share,
  );
  return { ...from, feet: blend(from.feet, to.feet, share), yaw, pitch, crouch, eye_m };
}

/** The yaw and the pitch of the raw look. Around shots it is finer than the poses.
 * @type {(track: Track, time: number) => Vector | undefined} */
function lookAt({ looks }, time) {
  const index = indexAt(looks, time);
  const from = looks[index];
  const to = looks[index + 1];
  if (!from || !to || to.time - from.time > LONGEST_STEP_S) return undefined;
  return blend([from.yaw, from.pitch], [from.yaw + wrap(to.yaw - from.yaw), to.pitch], (time - from.time) / (to.time - from.time));
}

/** The pose at `time`, or else the last one before it, or else the first.
 * @type {(track: Track, time: number) => Pose | undefined} */
const nearestPose = (track, time) => poseAt(track, time) ?? rowAt(track.poses, time) ?? track.poses[0];

/** @type {(mover: Mover, time: number) => Corners} */
function moverAt({ corners, shares, slide, hinge, axis, angle_deg }, time) {
  const index = indexAt(shares, time);
  const from = shares[index] ?? { time, share: 0 };
  const to = shares[index + 1];
  // A loop jumps from its end to its start.
  const isMoving = to && to.time - from.time <= LONGEST_STEP_S && Math.abs(to.share - from.share) < 0.5;
  const share = isMoving ? from.share + ((to.share - from.share) * (time - from.time)) / (to.time - from.time) : from.share;
  const sin = Math.sin(angle_deg * share * RADIANS);
  const cos = Math.cos(angle_deg * share * RADIANS);
  const pivot = plus(hinge, slide, share);
  const moved = new Float32Array(corners.length);
  for (let at = 0; at < corners.length; at += 3) {
    const arm = minus([corners[at], corners[at + 1], corners[at + 2]], hinge);
    moved.set(plus(plus(plus(pivot, arm, cos), cross(axis, arm), sin), axis, dot(axis, arm) * (1 - cos)), at);
  }
  return moved;
}

/** @type {(scene: Scene, time: number) => {label: string, colour: string, at: Vector}[]} */
function entitiesAt(scene, time) {
  return Object.values(scene.entities).flatMap((states) => {
    const state = rowAt(states, time);
    if (!state?.label) return [];
    const [from, to = from] = state.way;
    const carrier = state.carrier === null ? undefined : poseAt(scene.trackById.get(state.carrier), time);
    const resting = from && blend(from[1], to[1], clamp((time - from[0]) / (to[0] - from[0] || 1), 0, 1));
    const at = carrier ? raised(carrier.feet, 2.2) : resting;
    return at ? [{ label: state.label, colour: state.team ? teamColour(state.team) : COLOURS.look, at }] : [];
  });
}

/** @type {(scene: Scene, time: number) => Scene["clouds"]} */
const cloudsAt = (scene, time) => scene.clouds.filter((cloud) => cloud.start_s <= time && time < cloud.end_s);
/** @type {(shot: Shot) => Vector} */
const shotEnd = (shot) => plus(shot.eye, direction(shot.pellets[0]?.[0] ?? 0, shot.pellets[0]?.[1] ?? 0), shot.reach_m);
