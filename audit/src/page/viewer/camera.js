// The cameras of the 3D view: a player's eyes, behind the player, and a free one.

const WIDE_ZOOM = 0.5 / Math.tan(32 * RADIANS);
const BEHIND_M = 4;
const FLY_MPS = 12;
const DEGREES_PER_PIXEL = 0.25;
/** To the right, up and ahead, by a key's place on the keyboard.
 * @type {Record<string, Vector | undefined>} */
const FLY_KEYS = { KeyW: [0, 0, 1], KeyS: [0, 0, -1], KeyA: [-1, 0, 0], KeyD: [1, 0, 0], KeyE: [0, 1, 0], KeyQ: [0, -1, 0] };
/** Yaw and pitch in degrees a second.
 * @type {Record<string, Vector | undefined>} */
const TURN_KEYS = { KeyJ: [90, 0], KeyL: [-90, 0], KeyI: [0, 60], KeyK: [0, -60] };

/** @type {Camera} */
const freeCamera = { eye: [0, 0, 0], yaw: 0, pitch: 0, zoom: WIDE_ZOOM };
/** @type {Set<string>} */
const heldKeys = new Set();

/** How far a line from `from` along the unit vector `way` is free of the level, up to `most_m`.
 * @type {(corners: Corners, from: Vector, way: Vector, most_m: number) => number} */
function freeDistance(corners, from, way, most_m) {
  /** @type {(at: number, axis: number) => boolean} */
  const isOutOfReach = (at, axis) => {
    const ends = [from[axis], from[axis] + way[axis] * most_m];
    const [a, b, c] = [corners[at + axis], corners[at + 3 + axis], corners[at + 6 + axis]];
    return Math.min(a, b, c) > Math.max(ends[0], ends[1]) || Math.max(a, b, c) < Math.min(ends[0], ends[1]);
  };
  let free_m = most_m;
  for (let at = 0; at < corners.length; at += 9) {
    if (isOutOfReach(at, 0) || isOutOfReach(at, 2) || isOutOfReach(at, 1)) continue;
    const [a, b, c] = [0, 3, 6].map((corner) => minus([...corners.subarray(at + corner, at + corner + 3)], from));
    const sides = [cross(a, b), cross(b, c), cross(c, a)].map((normal) => dot(normal, way));
    const along_m = dot(a, cross(b, c)) / (sides[0] + sides[1] + sides[2]);
    if (along_m > 0 && (Math.min(...sides) >= 0 || Math.max(...sides) <= 0)) free_m = Math.min(free_m, along_m);
  }
  return free_m;
}

/** @type {(mode: string, scene: Scene, track: Track, time: number) => Camera} */
function cameraAt(mode, scene, track, time) {
  const pose = nearestPose(track, time);
  if (mode === "free" || !pose) return freeCamera;
  const eye = raised(pose.feet, pose.eye_m);
  const [yaw, pitch] = lookAt(track, time) ?? [pose.yaw, pose.pitch];
  if (mode === "eyes") return { eye, yaw, pitch, zoom: WIDE_ZOOM };
  const back = direction(pose.yaw + 180, 20);
  return { eye: plus(eye, back, 0.9 * freeDistance(scene.corners, eye, back, BEHIND_M)), yaw: pose.yaw, pitch: -12, zoom: WIDE_ZOOM };
}

/** Puts the free camera where it sees the whole level.
 * @type {(scene: Scene) => void} */
function overlook({ bounds: [least, greatest] }) {
  const size_m = Math.hypot(...minus(greatest, least));
  Object.assign(freeCamera, { eye: plus(blend(least, greatest, 0.5), direction(0, -50), -0.7 * size_m), yaw: 0, pitch: -52 });
}

/** @type {(way: Vector, metres: number) => void} */
function moveFreeCamera([right, up, ahead], metres) {
  const { eye, yaw, pitch } = freeCamera;
  freeCamera.eye = raised(plus(plus(eye, direction(yaw, pitch), ahead * metres), direction(yaw - 90, 0), right * metres), up * metres);
}

/** @type {(turn: Vector, times: number) => void} */
function turnFreeCamera([yaw, pitch], times) {
  freeCamera.yaw += yaw * times;
  freeCamera.pitch = clamp(freeCamera.pitch + pitch * times, -89, 89);
}

/** @type {(elapsed_s: number) => void} */
function flyByKeys(elapsed_s) {
  for (const key of heldKeys) {
    moveFreeCamera(FLY_KEYS[key] ?? [0, 0, 0], FLY_MPS * elapsed_s);
    turnFreeCamera(TURN_KEYS[key] ?? [0, 0], elapsed_s);
  }
}

/** A drag turns the camera. The wheel or a pinch moves it ahead, and two fingers move it aside.
 * `letLoose` comes before each of these, to make the camera a free one and have it drawn.
 * @type {(stage: HTMLElement, isFree: () => boolean, letLoose: () => void) => void} */
function steerByPointer(stage, isFree, letLoose) {
  /** @type {Map<number, Vector>} */
  const pointers = new Map();
  stage.onpointerdown = ({ pointerId, clientX, clientY }) => {
    stage.setPointerCapture(pointerId);
    pointers.set(pointerId, [clientX, clientY]);
  };
  stage.onpointerup = stage.onpointercancel = ({ pointerId }) => pointers.delete(pointerId);
  stage.onpointermove = ({ pointerId, clientX, clientY, pointerType }) => {
    const from = pointers.get(pointerId);
    // A finger scrolls the page, unless the camera is free already.
    if (!from || (pointerType === "touch" && !isFree())) return;
    letLoose();
    const to = [clientX, clientY];
    const [right, down] = minus(to, from);
    const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
    if (other) moveFreeCamera([-right / 2, down / 2, Math.hypot(...minus(to, other)) - Math.hypot(...minus(from, other))], 0.1);
    else turnFreeCamera([right, down], DEGREES_PER_PIXEL);
    pointers.set(pointerId, to);
  };
  stage.onwheel = (event) => {
    if (!isFree()) return;
    event.preventDefault();
    letLoose();
    moveFreeCamera([0, 0, -Math.sign(event.deltaY)], 2);
  };
}
