// Plays one scene: its time, its controls, and each frame.

/** A shot stays on show this long. */
const SHOT_SHOWN_S = 1.5;
/** After a longer pause, as in a hidden tab, play goes on where it was. */
const LONGEST_FRAME_S = 0.25;

class Viewer {
  /** @param {Scene} scene @param {Track} track @param {(id: string) => void} choose @param {() => void} onRest */
  constructor(scene, track, choose, onRest) {
    this.scene = scene;
    this.track = track;
    this.choose = choose;
    /** Called when the view has changed and stands still. */
    this.onRest = onRest;
    this.time = scene.start_s;
    this.isPlaying = false;
    /** @type {Shot | undefined | null} */
    this.drawnShot = null;
    /** When the last frame began, while frames follow each other. @type {number | undefined} */
    this.lastFrameMs = undefined;
    this.isFrameDue = false;
    this.show(scene, track);
    overlook(scene);
    this.wireControls();
  }

  get mode() {
    return fieldById("camera").value;
  }

  /** Keeps the time. @param {Scene} scene @param {Track} track */
  show(scene, track) {
    if (scene !== this.scene) overlook(scene);
    Object.assign(this, { scene, track, drawnShot: null });
    fieldById("scene").value = `${scene.source}`;
    byId("scene-note").textContent = scene.is_whole ? "" : "Only part of this file fits on the page.";
    for (const part of document.querySelectorAll(".of-level")) part.toggleAttribute("hidden", !scene.corners.length);
    byId("round-steps").hidden = !scene.rounds.length;
    Object.assign(byId("scrub"), { min: scene.start_s, max: scene.end_s });
    this.seek(this.time);
  }

  /** @param {number} time */
  seek(time) {
    this.time = clamp(time, this.scene.start_s, this.scene.end_s);
    this.draw();
    if (!this.isPlaying) this.onRest();
  }

  /** @param {boolean} isPlaying */
  play(isPlaying) {
    this.isPlaying = isPlaying;
    byId("play").textContent = isPlaying ? "Pause" : "Play";
    if (!isPlaying) return this.onRest();
    if (this.time >= this.scene.end_s) this.time = this.scene.start_s;
    this.requestFrame();
  }

  /** Goes to the next or the previous of these times. @param {Timed[]} rows @param {number} way */
  step(rows, way) {
    const row = rows[way > 0 ? indexAt(rows, this.time) + 1 : indexAt(rows, this.time - 0.001)];
    this.play(false);
    if (row) this.seek(row.time);
    return row;
  }

  /** Goes to a kill, in the killer's eyes, unless only the player's own are wanted. @param {number} way */
  stepKill(way) {
    const isOwn = fieldById("kills-of").value === "own";
    const kills = this.scene.kills.filter((kill) => !isOwn || kill.killer === this.track.id);
    const kill = /** @type {Kill | undefined} */ (this.step(kills, way));
    if (kill) this.choose(kill.killer ?? kill.victim);
  }

  /** Frees the camera where it is. */
  letLoose() {
    Object.assign(freeCamera, cameraAt(this.mode, this.scene, this.track, this.time));
    this.setMode("free");
  }

  /** @param {string} mode */
  setMode(mode) {
    fieldById("camera").value = mode;
    byId("world").classList.toggle("free", mode === "free");
    this.requestFrame();
  }

  requestFrame() {
    if (!this.isFrameDue) requestAnimationFrame((nowMs) => this.frame(nowMs));
    this.isFrameDue = true;
  }

  /** @param {number} nowMs */
  frame(nowMs) {
    const elapsed_s = Math.min((nowMs - (this.lastFrameMs ?? nowMs)) / 1000, LONGEST_FRAME_S);
    this.isFrameDue = false;
    flyByKeys(elapsed_s);
    if (this.isPlaying) this.time = Math.min(this.time + elapsed_s * Number(fieldById("speed").value), this.scene.end_s);
    this.draw();
    if (this.time >= this.scene.end_s) this.play(false);
    const goesOn = this.isPlaying || heldKeys.size > 0;
    this.lastFrameMs = goesOn ? nowMs : undefined;
    if (goesOn) this.requestFrame();
    else this.onRest();
  }

  draw() {
    const { scene, track, time, mode } = this;
    fieldById("scrub").value = `${time}`;
    byId("clock").textContent = clock(time);
    if (scene.corners.length) {
      drawWorld(canvasById("world"), scene, time, cameraAt(mode, scene, track, time), mode === "eyes" ? track : undefined);
      drawMap(canvasById("map"), scene, track, time);
      showScore(scene, time);
      showFeed(scene, time);
      showScoreboard(scene, time, this.choose);
      const pose = poseAt(track, time);
      const isLeftOut = !scene.is_whole && !scene.tracks.some((one) => poseAt(one, time));
      const state = pose ? `health ${pose.health}%` : "not alive";
      byId("followed").textContent = isLeftOut ? "This stretch is not on the page." : `${track.name} · ${state}`;
    }
    this.drawShot();
  }

  drawShot() {
    const { scene, track, time } = this;
    const last = rowAt(track.shots, time);
    const shot = last && time - last.time < SHOT_SHOWN_S ? last : undefined;
    const sight = canvasById("sight");
    drawChart(canvasById("chart"), track, shot && time - shot.time < AFTER_S ? shot.time : time);
    if (shot === this.drawnShot) return;
    this.drawnShot = shot;
    if (shot) drawSight(sight, scene, track, shot);
    else penOf(sight).clearRect(0, 0, sight.width, sight.height);
    byId("shot").textContent = shot ? describeShot(shot) : track.looks.length ? "Not firing." : `The shots of ${track.name} are not on this page.`;
  }

  wireControls() {
    const rounds = () => this.scene.rounds.flatMap((round) => [round, { time: round.end_s }]);
    byId("play").onclick = () => this.play(!this.isPlaying);
    byId("previous").onclick = () => this.step(this.track.shots, -1);
    byId("next").onclick = () => this.step(this.track.shots, 1);
    byId("previous-kill").onclick = () => this.stepKill(-1);
    byId("next-kill").onclick = () => this.stepKill(1);
    byId("previous-round").onclick = () => this.step(rounds(), -1);
    byId("next-round").onclick = () => this.step(rounds(), 1);
    byId("scrub").oninput = () => this.seek(Number(fieldById("scrub").value));
    byId("camera").onchange = () => this.setMode(this.mode);
    byId("timeline").onclick = ({ offsetX }) => {
      const { start_s, end_s } = this.scene;
      this.seek(start_s + (offsetX / byId("timeline").clientWidth) * (end_s - start_s));
    };
    steerByPointer(byId("world"), () => this.mode === "free", () => this.letLoose());
  }

  /** Says whether the key was one of the viewer's. @param {KeyboardEvent} event */
  press({ key, code, shiftKey, repeat }) {
    const way = { ArrowLeft: -1, ArrowRight: 1, ",": -1, ".": 1, "<": -1, ">": 1, "[": -1, "]": 1 }[key];
    const modes = ["eyes", "behind", "free"];
    if (key === " ") this.play(repeat ? this.isPlaying : !this.isPlaying);
    else if (key.toLowerCase() === "c") this.setMode(modes[(modes.indexOf(this.mode) + 1) % modes.length]);
    else if (way && key.startsWith("Arrow") && shiftKey) this.seek(this.time + 5 * way);
    else if (way && key.startsWith("Arrow")) this.step(this.track.shots, way);
    else if (way && "[]".includes(key)) byId(way > 0 ? "next-round" : "previous-round").click();
    else if (way) this.stepKill(way);
    else if (code in FLY_KEYS || code in TURN_KEYS) {
      heldKeys.add(code);
      this.letLoose();
    } else return false;
    return true;
  }
}
