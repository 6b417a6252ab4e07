// The list of players, their checks, the keyboard, and the link to what is on show.

/** @type {Page} */
const page = JSON.parse(byId("data").textContent ?? "");
/** @type {{player: Player, check: string, viewer?: Viewer, linkTimer?: number}} */
const chosen = { player: page.players[0], check: "" };
/** Browsers refuse a page that changes its address too often. */
const LINK_DELAY_MS = 150;

/** @type {(player: Player) => PackedScene[]} */
const scenesOf = (player) => page.scenes.filter((scene) => scene.tracks.some((track) => track.id === player.id));
/** @type {() => Finding | undefined} */
const chosenMeasure = () => chosen.player.measures.find((measure) => measure.check === chosen.check);

/** @type {(standing: string) => HTMLElement} */
const badge = (standing) => element("span", standing.replaceAll("_", " "), `verdict ${standing}`);
/** @type {(player: Player) => string} */
const standingOf = (player) => (player.unusual ? "unusual" : player.verdict);

/** @type {(rate: number) => string} */
const oneIn = (rate) => Number((1 / rate).toPrecision(2)).toLocaleString("en");

/** @type {(finding: Finding) => string} */
function certainty({ false_alarm_rate, encounters_to_decide }) {
  if (false_alarm_rate) return `On this check alone, about one honest player in ${oneIn(false_alarm_rate)} would look like this.`;
  return encounters_to_decide ? `That is unusual, and ${encounters_to_decide} more of the same would flag it.` : "";
}

/** Goes to the first shot of a moment, or else to its start. @type {(moment: Moment) => void} */
function showMoment({ source, start_s, end_s }) {
  showScene(source);
  const shots = chosen.check === "walls" ? [] : (chosen.viewer?.track.shots ?? []);
  chosen.viewer?.seek(between(shots, start_s - 0.002, end_s + 0.002)[0]?.time ?? start_s);
}

/** In the chosen player's eyes, whoever was looked through. @type {(viewer: Viewer, time: number) => void} */
function showTime(viewer, time) {
  showScene(viewer.scene.source);
  viewer.seek(time);
}

/** @type {(moment: Moment) => HTMLElement} */
function jumpButton(moment) {
  const isOnPage = scenesOf(chosen.player).some((scene) => scene.source === moment.source);
  const made = button(clock(moment.start_s), "jump", () => showMoment(moment));
  return Object.assign(made, { title: page.sources[moment.source], disabled: !isOnPage });
}

/** @type {(check: string) => void} */
function showCheck(check) {
  chosen.check = check;
  const { player, viewer } = chosen;
  const measure = chosenMeasure();
  for (const chip of byId("checks").children) chip.setAttribute("aria-current", `${chip.textContent === check}`);
  const sentence = measure && `${measure.reason[0].toUpperCase()}${measure.reason.slice(1)}. ${certainty(measure)}`;
  byId("finding").replaceChildren(sentence ?? "There was nothing to measure.", element("div", "", "", ...(measure?.moments ?? []).map(jumpButton)));
  const isShown = viewer && measure && scenesOf(player).length > 0;
  byId("pictures").hidden = !isShown;
  if (isShown) showPictures(check, player, viewer.scene, page.honest_bot, (time) => showTime(viewer, time));
  showTimeline();
  scheduleLink();
}

function showTimeline() {
  const { viewer } = chosen;
  const moments = chosenMeasure()?.moments.filter((moment) => moment.source === viewer?.scene.source) ?? [];
  if (viewer) drawTimeline(canvasById("timeline"), viewer.scene, viewer.track, moments);
}

/** Shows the chosen player in this file, or else in its first. @type {(source: number | undefined) => void} */
function showScene(source) {
  const scenes = scenesOf(chosen.player);
  const packed = scenes.find((scene) => scene.source === source) ?? scenes[0];
  const scene = packed && unpack(packed);
  const track = scene?.trackById.get(chosen.player.id);
  byId("viewer").hidden = byId("close-up").hidden = !track;
  byId("no-scene").hidden = Boolean(track);
  if (!track) chosen.viewer?.play(false);
  else if (chosen.viewer) chosen.viewer.show(scene, track);
  else chosen.viewer = new Viewer(scene, track, choosePlayer, scheduleLink);
  showCheck(chosen.check);
}

/** Keeps the time if the player is in the file that is on show, and else goes to its first moment.
 * @type {(player: Player) => void} */
function showPlayer(player) {
  const source = chosen.viewer?.scene.source;
  const scenes = scenesOf(player);
  const notable = player.findings[0] ?? player.measures.find((measure) => measure.encounters_to_decide);
  const kept = player.measures.find((measure) => measure.check === chosen.check);
  Object.assign(chosen, { player, check: (notable ?? kept ?? player.measures[0])?.check ?? "" });
  for (const [rank, one] of page.players.entries()) byId("players").children[rank].setAttribute("aria-current", `${one === player}`);
  byId("name").textContent = player.name;
  byId("verdict").replaceChildren(badge(standingOf(player)));
  byId("record").textContent = [
    `${player.hits} hits of ${player.shots} shots`,
    player.false_alarm_rate && `about one honest player in ${oneIn(player.false_alarm_rate)} would look like this`,
    player.reported > 0 && `reports against it: ${player.reported}`,
    `id ${player.id}`,
    player.files > scenes.length && `${player.files - scenes.length} of its ${player.files} files are not on this page`,
  ].filter(Boolean).join(" · ");
  byId("checks").replaceChildren(...player.measures.map(({ check, verdict, encounters_to_decide }) =>
    button(check, `check ${encounters_to_decide ? "unusual" : verdict}`, () => showCheck(check))));
  byId("not-checked").textContent = player.not_checked.length ? `Nothing to measure for ${player.not_checked.join(", ")}.` : "";
  byId("scene").replaceChildren(...scenes.map((scene) => new Option(page.sources[scene.source], `${scene.source}`)));

  showScene(source);
  if (scenes.some((scene) => scene.source === source)) return;
  const moment = notable?.moments.find((one) => one.start_s >= page.from_s && scenes.some((scene) => scene.source === one.source));
  if (moment) showMoment(moment);
  else chosen.viewer?.seek(chosen.viewer.track.shots.find((shot) => shot.time >= page.from_s)?.time ?? page.from_s);
}

/** A page of one player has no checks of the others, but their eyes can still be looked through.
 * @type {(id: string) => void} */
function choosePlayer(id) {
  const { viewer } = chosen;
  const player = page.players.find((one) => one.id === id);
  const track = viewer?.scene.trackById.get(id);
  if (player) showPlayer(player);
  else if (viewer && track) viewer.show(viewer.scene, track);
}

function scheduleLink() {
  clearTimeout(chosen.linkTimer);
  chosen.linkTimer = setTimeout(writeLink, LINK_DELAY_MS);
}

function writeLink() {
  const { player, check, viewer } = chosen;
  const link = new URLSearchParams({ player: player.id, check });
  if (viewer) {
    const { eye, yaw, pitch } = freeCamera;
    link.set("file", `${viewer.scene.source}`);
    link.set("t", viewer.time.toFixed(4));
    if (viewer.track.id !== player.id) link.set("eyes", viewer.track.id);
    link.set("camera", viewer.mode);
    if (viewer.mode === "free") link.set("from", [...eye, yaw, pitch].map((part) => part.toFixed(1)).join("_"));
  }
  history.replaceState(null, "", `#${link}`);
}

function followLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  const wanted = link.get("player");
  showPlayer(page.players.find((one) => one.id === wanted) ?? page.players.find((one) => one.name === wanted) ?? page.players[0]);
  if (link.has("file")) showScene(Number(link.get("file")));
  const measure = chosen.player.measures.find((one) => one.check === link.get("check"));
  if (measure) showCheck(measure.check);
  if (link.has("eyes")) choosePlayer(link.get("eyes") ?? "");
  const from = link.get("from")?.split("_").map(Number) ?? [];
  if (from.length === 5 && from.every(Number.isFinite)) Object.assign(freeCamera, { eye: from.slice(0, 3), yaw: from[3], pitch: from[4] });
  chosen.viewer?.setMode(["behind", "free"].find((mode) => mode === link.get("camera")) ?? "eyes");
  const time = (link.get("t") ?? "").split(":").reduce((minutes, part) => 60 * minutes + Number.parseFloat(part), 0);
  if (Number.isFinite(time)) chosen.viewer?.seek(time);
}

/** @type {() => Player[]} */
function playersFound() {
  const wanted = fieldById("search").value.trim().toLowerCase();
  return page.players.filter((player) => player.name.toLowerCase().includes(wanted) || player.id.toLowerCase().startsWith(wanted));
}

function filterPlayers() {
  const found = new Set(playersFound());
  for (const [rank, player] of page.players.entries()) byId("players").children[rank].toggleAttribute("hidden", !found.has(player));
  byId("nobody").hidden = found.size > 0;
}

/** Says whether the key was one of the page's. @type {(event: KeyboardEvent) => boolean} */
function press(event) {
  const { key, target } = event;
  const found = playersFound();
  if (target === byId("search")) {
    if (key === "Enter" && found.length) showPlayer(found[0]);
    if (key === "Enter" || key === "Escape") byId("search").blur();
    return key === "Enter";
  }
  // Space plays whatever has the focus. Enter still presses a button.
  if (target instanceof HTMLSelectElement && key.startsWith("Arrow")) return false;
  const way = { n: 1, p: -1 }[key.toLowerCase()];
  if (key === "/") byId("search").focus();
  else if (way && found.length) showPlayer(found.at((found.indexOf(chosen.player) + way) % found.length) ?? found[0]);
  else return !byId("viewer").hidden && (chosen.viewer?.press(event) ?? false);
  return true;
}

const flagged = page.players.filter((player) => player.findings.length).length;
byId("summary").textContent = `${flagged} of ${page.players.length} players flagged. This is advice: watch before you act.`;
byId("problems").append(...page.problems.map(({ source, message }) => element("li", `${source}: ${message}`)));
for (const player of page.players) {
  const checks = element("small", player.findings.map((finding) => finding.check).join(", "), "dim");
  byId("players").append(button("", "player", () => showPlayer(player), element("bdi", player.name), badge(standingOf(player)), checks));
}
byId("main").hidden = !page.players.length;
if (page.players.length) {
  byId("search").oninput = filterPlayers;
  byId("scene").onchange = () => showScene(Number(fieldById("scene").value));
  document.onkeydown = (event) => {
    if (!event.ctrlKey && !event.metaKey && !event.altKey && press(event)) event.preventDefault();
  };
  document.onkeyup = (event) => {
    heldKeys.delete(event.code);
    // Firefox presses a button as Space comes up.
    if (event.key === " " && event.target !== byId("search")) event.preventDefault();
  };
  window.onblur = () => heldKeys.clear();
  window.onresize = showTimeline;
  window.onhashchange = followLink;
  followLink();
}
