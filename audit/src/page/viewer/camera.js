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

/** @type {(mode: string, track: Track, time: number) => Camera} */
function cameraAt(mode, track, time) {
  const pose = nearestPose(track, time);
  if (mode === "free" || !pose) return freeCamera;
  const eye = raised(pose.feet, pose.eye_m);
  const [yaw, pitch] = lookAt(track, time) ?? [pose.yaw, pose.pitch];
  if (mode === "eyes") return { eye, yaw, pitch, zoom: WIDE_ZOOM };
  return { eye: plus(raised(eye, 0.5), direction(pose.yaw, -14), -BEHIND_M), yaw: pose.yaw, pitch: -14, zoom: WIDE_ZOOM };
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
