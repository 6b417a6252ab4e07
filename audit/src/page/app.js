// The list of players, their findings, and the controls. Users' text only ever goes through textContent.

const byId = (id) => document.getElementById(id);
const page = JSON.parse(byId("data").textContent);
const view = { player: null, scene: null, seat: null, time: 0, drawnShot: null, lastFrameMs: null };
// A shot stays on show this long.
const SHOT_SHOWN_S = 1.5;

function element(tag, textContent, className = "", ...children) {
  const made = Object.assign(document.createElement(tag), { textContent, className });
  made.append(...children);
  return made;
}

const badge = (verdict) => element("span", verdict.replaceAll("_", " "), `verdict ${verdict}`);
const clock = (time) => `${Math.floor(time / 60)}:${(Math.floor(time % 60 * 100) / 100).toFixed(2).padStart(5, "0")}`;
const seatOf = (scene, player) => scene.seats.find((seat) => seat.id === player.id);
const sceneOf = (moment) => page.scenes.find((scene) => scene.source === moment.source);

function jumpButton(moment) {
  const scene = sceneOf(moment), button = element("button", clock(moment.start_s), "jump");
  Object.assign(button, { title: page.sources[moment.source], disabled: !scene });
  button.onclick = () => {
    showScene(scene);
    const [shot] = between(view.seat.shots, moment.start_s - 0.002, moment.end_s + 0.002);
    seek(shot?.time ?? (moment.start_s + moment.end_s) / 2);
  };
  return button;
}

function showPlayer(player) {
  view.player = player;
  page.players.forEach((one, rank) => byId("players").children[rank].setAttribute("aria-current", one === player));
  byId("name").textContent = player.name;
  byId("verdict").replaceChildren(badge(player.verdict));
  byId("record").textContent = `${player.hits} hits of ${player.shots} shots · id ${player.id}`;
  byId("findings").replaceChildren(...player.findings.map((finding) =>
    element("div", `${finding.reason}.`, "finding", ...finding.moments.map(jumpButton))));
  byId("measures").replaceChildren(
    ...player.measures.map((measure) => element("li", `${measure.check}: ${measure.reason}`)),
    ...player.not_checked.map((check) => element("li", `${check}: nothing to measure`, "dim")));

  const scenes = page.scenes.filter((scene) => seatOf(scene, player));
  byId("scene").replaceChildren(...scenes.map((scene) => new Option(page.sources[scene.source], scene.source)));
  byId("viewer").hidden = !scenes.length;
  byId("no-scene").hidden = scenes.length > 0;
  if (!scenes.length) return pause();
  const firstFinding = document.querySelector(".jump:enabled");
  if (firstFinding) return firstFinding.click();
  showScene(scenes[0]);
  seek(view.seat.shots[0]?.time ?? 0);
}

function showScene(scene) {
  Object.assign(view, { scene: unpack(scene), seat: seatOf(scene, view.player), drawnShot: null });
  byId("scene").value = scene.source;
  byId("scene-note").textContent = scene.is_whole ? "" : "Only part of this file fits on the page.";
  byId("above").hidden = !scene.triangles.length;
  Object.assign(byId("scrub"), { min: scene.start_s, max: scene.end_s });
}

function drawTimeline() {
  const canvas = byId("timeline"), { scene, seat, player } = view;
  canvas.width = canvas.clientWidth;
  const pen = canvas.getContext("2d");
  const x = (time) => (time - scene.start_s) / (scene.end_s - scene.start_s) * canvas.width;
  for (const shot of seat.shots) {
    pen.fillStyle = shot.hit ? COLOURS.hit : COLOURS.miss;
    pen.fillRect(x(shot.time), shot.hit ? 12 : 21, 1, 9);
  }
  pen.fillStyle = COLOURS.look;
  for (const moment of player.findings.flatMap((finding) => finding.moments)) {
    if (moment.source === scene.source) pen.fillRect(x(moment.start_s) - 2, 0, x(moment.end_s) - x(moment.start_s) + 4, 9);
  }
  stroke(pen, [[x(view.time), 0], [x(view.time), canvas.height]], "#fff", 1);
}

// Between shots, the view follows the player's look, which is what shows following through a wall.
function glanceAt(scene, seat, time) {
  const look = seat.looks[indexAt(seat.looks, time)], pose = poseAt(seat, time);
  if (!pose) return null;
  const aim = look && time - look.time < 0.1 ? [look.yaw, look.pitch] : [pose.yaw, 0];
  const others = scene.seats.filter((other) => other !== seat).map((other) => poseAt(other, time)).filter(Boolean);
  const eye = pose.feet.map((part, axis) => part + (axis === 1 ? 1.62 : 0));
  return { time, aim, eye, pellets: [], distance_m: 5, bodies: others.map((other) => [...other.feet, other.yaw, 0]) };
}

function describe({ weapon, outcome, error_deg, distance_m }) {
  const aimed = error_deg === null ? "No enemy was in view." :
    `Aimed ${Math.abs(error_deg).toFixed(2)}° ${error_deg > 0 ? "left" : "right"} of an enemy ${distance_m.toFixed(0)} m away.`;
  return `${weapon && `, ${weapon}`}: ${outcome}. ${aimed}`;
}

function seek(time) {
  const { scene, seat } = view, sight = byId("sight");
  view.time = Math.min(Math.max(time, scene.start_s), scene.end_s);
  byId("scrub").value = view.time;
  byId("clock").textContent = clock(view.time);
  drawTimeline();
  if (scene.triangles.length) drawMap(byId("map"), scene, seat, view.time);

  const index = indexAt(seat.shots, view.time), last = seat.shots[index];
  const shot = last && view.time - last.time < (scene.triangles.length ? 0.15 : SHOT_SHOWN_S) ? last : null;
  if (shot && shot === view.drawnShot) return;
  view.drawnShot = shot;
  const shown = shot ?? glanceAt(scene, seat, view.time);
  if (shown) drawSight(sight, scene, seat, shown); else sight.getContext("2d").clearRect(0, 0, sight.width, sight.height);
  drawChart(byId("chart"), seat, shown?.time ?? view.time);
  const idle = shown ? "Not firing. Players are drawn standing, where the server had them." : "Nothing to show here.";
  byId("shot").textContent = shot ? `Shot ${index + 1} of ${seat.shots.length}${describe(shot)}` : idle;
}

function stepShot(step) {
  const { shots } = view.seat;
  const shot = shots[step > 0 ? indexAt(shots, view.time) + 1 : indexAt(shots, view.time - 0.001)];
  pause();
  if (shot) seek(shot.time);
}

function pause() {
  cancelAnimationFrame(view.nextFrame);
  view.lastFrameMs = null;
  byId("play").textContent = "Play";
}

function playFrame() {
  const nowMs = performance.now();
  seek(view.time + Math.min(nowMs - (view.lastFrameMs ?? nowMs), 250) / 1000 * byId("speed").value);
  if (view.time >= view.scene.end_s) return pause();
  Object.assign(view, { lastFrameMs: nowMs, nextFrame: requestAnimationFrame(playFrame) });
  byId("play").textContent = "Pause";
}

byId("play").onclick = () => (view.lastFrameMs === null ? playFrame() : pause());
byId("previous").onclick = () => stepShot(-1);
byId("next").onclick = () => stepShot(1);
byId("scrub").oninput = (event) => seek(Number(event.target.value));
byId("scene").onchange = (event) => {
  showScene(sceneOf({ source: Number(event.target.value) }));
  seek(view.seat.shots[0]?.time ?? 0);
};
byId("timeline").onclick = ({ offsetX, target }) =>
  seek(view.scene.start_s + offsetX / target.clientWidth * (view.scene.end_s - view.scene.start_s));
document.onkeydown = (event) => {
  const id = { " ": "play", ArrowLeft: "previous", ArrowRight: "next" }[event.key];
  const isTheControlsOwn = event.target.matches(event.key === " " ? "button, select, summary" : "select");
  if (!id || isTheControlsOwn || byId("viewer").hidden) return;
  event.preventDefault();
  byId(id).click();
};

const flagged = page.players.filter((player) => player.findings.length).length;
byId("summary").textContent = `${flagged} of ${page.players.length} players flagged. This is advice: watch before you act.`;
byId("problems").append(...page.problems.map(({ source, message }) => element("li", `${source}: ${message}`)));
for (const player of page.players) {
  const checks = player.findings.map((finding) => finding.check).join(", ");
  const button = element("button", "", "player", element("bdi", player.name), badge(player.verdict), element("small", checks, "dim"));
  button.onclick = () => showPlayer(player);
  byId("players").append(button);
}
byId("case").hidden = byId("viewer").hidden = !page.players.length;
if (page.players.length) showPlayer(page.players[0]);
