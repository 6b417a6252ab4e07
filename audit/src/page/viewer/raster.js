// Draws triangles with a depth buffer. It needs no GPU, which a moderator's remote desktop often lacks.

const NEAR_M = 0.05;
const LIGHT = [0.5, 0.85, 0.17];

/** Takes points of the level to a picture of one size. */
class Lens {
  /** @param {Camera} camera @param {{width: number, height: number}} picture */
  constructor(camera, { width, height }) {
    this.eye = camera.eye;
    this.ahead = direction(camera.yaw, camera.pitch);
    this.right = direction(camera.yaw - 90, 0);
    this.up = cross(this.right, this.ahead);
    this.focal = camera.zoom * height;
    this.width = width;
    this.height = height;
  }

  /** To the right, up, and ahead of the eye. @param {Vector} point @returns {Vector} */
  place(point) {
    const way = minus(point, this.eye);
    return [dot(way, this.right), dot(way, this.up), dot(way, this.ahead)];
  }

  /** The pixel of a placed point, and its nearness: one over its depth. @param {Vector} placed @returns {Vector} */
  flatten([x, y, depth]) {
    return [this.width / 2 + (this.focal * x) / depth, this.height / 2 - (this.focal * y) / depth, 1 / depth];
  }

  /** The pixels of those points that lie ahead. @param {Vector[]} points @returns {Vector[]} */
  pixels(points) {
    return points.map((point) => this.place(point)).filter((placed) => placed[2] > NEAR_M).map((placed) => this.flatten(placed));
  }

  /** The pixels of what lies ahead of a closed outline of placed points. @param {Vector[]} placed @returns {Vector[]} */
  outline(placed) {
    const clipped = placed.flatMap((from, corner) => {
      const to = placed[(corner + 1) % placed.length];
      const kept = from[2] >= NEAR_M ? [from] : [];
      const crosses = from[2] >= NEAR_M !== to[2] >= NEAR_M;
      return crosses ? [...kept, blend(from, to, (NEAR_M - from[2]) / (to[2] - from[2]))] : kept;
    });
    return clipped.map((point) => this.flatten(point));
  }
}

class Raster {
  /** @param {number} width @param {number} height */
  constructor(width, height) {
    this.width = width;
    this.height = height;
    this.canvas = newCanvas(width, height);
    this.image = new ImageData(width, height);
    this.nearness = new Float32Array(width * height);
    /** Brightness in the low byte, and above it 1 for a mover. */
    this.shades = new Uint16Array(width * height);
  }

  /** Draws the level as it was at `time`. A cutaway leaves out the faces that turn their backs, such as a roof from above.
   * @param {Scene} scene @param {number} time @param {Camera} camera @param {boolean} isCutaway */
  draw(scene, time, camera, isCutaway) {
    const lens = new Lens(camera, this);
    this.nearness.fill(0);
    this.shades.fill(0);
    this.drawMesh(scene.corners, lens, 0, isCutaway);
    for (const mover of scene.movers) this.drawMesh(moverAt(mover, time), lens, 256, false);
    this.paint(lens);
  }

  /** Whether the level hides a pixel of a picture of any size. @param {Vector} pixel @param {Lens} lens */
  hides([x, y, near], lens) {
    const column = clamp(Math.floor((x * this.width) / lens.width), 0, this.width - 1);
    const row = clamp(Math.floor((y * this.height) / lens.height), 0, this.height - 1);
    return this.nearness[row * this.width + column] > near * 1.01;
  }

  /** This runs for every triangle in every frame, so it allocates only for the few that the near plane cuts.
   * @param {Corners} corners @param {Lens} lens @param {number} kind @param {boolean} isCutaway */
  drawMesh(corners, lens, kind, isCutaway) {
    const { eye, right, up, ahead, focal } = lens;
    const [lightX, lightY, lightZ] = [right, up, ahead].map((axis) => dot(axis, LIGHT));
    const halfWidth = this.width / 2;
    const halfHeight = this.height / 2;
    const placed = new Float64Array(9);
    const pixels = [0, 1, 2].map(() => [0.5, 0.5, 0.5]);
    for (let at = 0; at < corners.length; at += 9) {
      let beyondAll = 31;
      let beyondAny = 0;
      for (let corner = 0; corner < 9; corner += 3) {
        const dx = corners[at + corner] - eye[0];
        const dy = corners[at + corner + 1] - eye[1];
        const dz = corners[at + corner + 2] - eye[2];
        const x = dx * right[0] + dz * right[2];
        const y = dx * up[0] + dy * up[1] + dz * up[2];
        const depth = dx * ahead[0] + dy * ahead[1] + dz * ahead[2];
        placed[corner] = x;
        placed[corner + 1] = y;
        placed[corner + 2] = depth;
        // One bit for each plane of the view: near, right, left, top and bottom.
        const beyond = +(depth < NEAR_M) | (+(x * focal > halfWidth * depth) << 1) | (+(-x * focal > halfWidth * depth) << 2)
          | (+(y * focal > halfHeight * depth) << 3) | (+(-y * focal > halfHeight * depth) << 4);
        beyondAll &= beyond;
        beyondAny |= beyond;
      }
      if (beyondAll) continue;

      const ux = placed[3] - placed[0], uy = placed[4] - placed[1], uz = placed[5] - placed[2];
      const vx = placed[6] - placed[0], vy = placed[7] - placed[1], vz = placed[8] - placed[2];
      const nx = uy * vz - uz * vy, ny = uz * vx - ux * vz, nz = ux * vy - uy * vx;
      // These axes are left-handed, so this normal points away from an eye that sees the front.
      if (isCutaway && nx * placed[0] + ny * placed[1] + nz * placed[2] < 0) continue;
      const lit = Math.abs(nx * lightX + ny * lightY + nz * lightZ) / Math.sqrt(nx * nx + ny * ny + nz * nz);
      const shade = kind + 70 + Math.round(75 * lit);

      if (beyondAny & 1) {
        const outline = lens.outline([0, 3, 6].map((corner) => [...placed.subarray(corner, corner + 3)]));
        for (let last = 2; last < outline.length; last++) this.fill(outline[0], outline[last - 1], outline[last], shade);
        continue;
      }
      for (let corner = 0; corner < 3; corner++) {
        const near = 1 / placed[3 * corner + 2];
        pixels[corner][0] = halfWidth + focal * placed[3 * corner] * near;
        pixels[corner][1] = halfHeight - focal * placed[3 * corner + 1] * near;
        pixels[corner][2] = near;
      }
      this.fill(pixels[0], pixels[1], pixels[2], shade);
    }
  }

  /** Fills a triangle of pixels wherever it is nearer than what is there.
   * @param {Vector} top @param {Vector} middle @param {Vector} bottom @param {number} shade @returns {void} */
  fill(top, middle, bottom, shade) {
    if (top[1] > middle[1]) return this.fill(middle, top, bottom, shade);
    if (middle[1] > bottom[1]) return this.fill(top, bottom, middle, shade);
    const { width, nearness, shades } = this;
    const area = (middle[0] - top[0]) * (bottom[1] - top[1]) - (bottom[0] - top[0]) * (middle[1] - top[1]);
    const perColumn = ((middle[2] - top[2]) * (bottom[1] - top[1]) - (bottom[2] - top[2]) * (middle[1] - top[1])) / area;
    const perRow = ((bottom[2] - top[2]) * (middle[0] - top[0]) - (middle[2] - top[2]) * (bottom[0] - top[0])) / area;
    const endRow = Math.min(this.height, bottom[1]);
    for (let row = Math.max(0, Math.ceil(top[1])); row < endRow; row++) {
      const from = row < middle[1] ? top : middle;
      const to = row < middle[1] ? middle : bottom;
      const longX = top[0] + ((bottom[0] - top[0]) * (row - top[1])) / (bottom[1] - top[1]);
      const shortX = from[0] + ((to[0] - from[0]) * (row - from[1])) / (to[1] - from[1]);
      const left = Math.ceil(clamp(Math.min(longX, shortX), 0, width)) | 0;
      const end = (row * width + Math.ceil(clamp(Math.max(longX, shortX), 0, width))) | 0;
      let near = top[2] + (left - top[0]) * perColumn + (row - top[1]) * perRow;
      for (let pixel = (row * width + left) | 0; pixel < end; pixel++, near += perColumn) {
        if (near > nearness[pixel]) {
          nearness[pixel] = near;
          shades[pixel] = shade;
        }
      }
    }
  }

  /** Turns shades into colours. Haze, dark edges and a faint pattern of 2 m cubes give the eye its depth.
   * @param {Lens} lens */
  paint({ eye, right, up, ahead, focal }) {
    const { width, height, nearness, shades } = this;
    const colours = new Uint32Array(this.image.data.buffer);
    // Off the round numbers, at which walls and floors tend to lie.
    const [eyeX, eyeY, eyeZ] = eye.map((part) => part + 8192.013);
    const [stepX, , stepZ] = right.map((part) => part / focal);
    for (let row = 0; row < height; row++) {
      const [firstX, rayY, firstZ] = plus(plus(ahead, up, (height / 2 - row) / focal), right, -width / 2 / focal);
      for (let column = 0, pixel = row * width; column < width; column++, pixel++) {
        const near = nearness[pixel];
        if (near === 0) {
          colours[pixel] = 0xff2b201a;
          continue;
        }
        const depth = 1 / near;
        const shade = shades[pixel];
        const cube = (eyeX + (firstX + stepX * column) * depth) ^ (eyeY + rayY * depth) ^ (eyeZ + (firstZ + stepZ * column) * depth);
        const isEdge = row > 0 && (shade !== shades[pixel - 1] || shade !== shades[pixel - width]);
        const light = (shade & 255) * (0.4 + (0.6 * near) / (near + 0.025)) * (isEdge ? 0.72 : cube & 2 ? 0.95 : 1);
        colours[pixel] = shade > 255
          ? 0xff000000 | ((light * 0.6) << 16) | (light << 8) | (light * 1.35)
          : 0xff000000 | ((light * 1.08) << 16) | ((light * 0.9) << 8) | (light * 0.8);
      }
    }
    penOf(this.canvas).putImageData(this.image, 0, 0);
  }
}
