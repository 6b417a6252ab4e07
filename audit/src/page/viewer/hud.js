// What lies over and under the 3D view: the score, the kill feed, the timeline and the scoreboard.

const FEED_S = 6;
const RESULT_S = 2.5;
const MOST_FEED_LINES = 6;
/** What each element last showed, so that a frame in which nothing changes leaves it alone.
 * @type {Map<string, string>} */
const shownKeys = new Map();

/** @type {(id: string, content: unknown, build: () => HTMLElement[]) => void} */
function refill(id, content, build) {
  const key = JSON.stringify(content);
  if (shownKeys.get(id) === key) return;
  const focused = [...byId(id).children].findIndex((child) => child.matches(":focus"));
  const children = build();
  byId(id).replaceChildren(...children);
  children[focused]?.focus({ preventScroll: true });
  shownKeys.set(id, key);
}

/** @type {(text: string, colour: string) => HTMLElement} */
function coloured(text, colour) {
  const made = element("bdi", text);
  made.style.color = colour;
  return made;
}

/** @type {(scene: Scene, id: string, time: number) => HTMLElement} */
function nameTag(scene, id, time) {
  const track = scene.trackById.get(id);
  return coloured(track?.name ?? id, TEAM_COLOURS[(track && nearestPose(track, time)?.team) ?? 0]);
}

/** @type {(scene: Scene, time: number) => string} */
function resultAt(scene, time) {
  if (scene.result && time >= scene.end_s - 0.01) return scene.result;
  const round = scene.rounds.findLast(({ end_s }) => end_s - 0.01 <= time && time < end_s + RESULT_S);
  if (!round) return "";
  return round.winner === null ? `round ${round.number} is drawn` : `${round.winner} wins round ${round.number}`;
}

/** @type {(scene: Scene, time: number) => void} */
function showScore(scene, time) {
  const standing = rowAt(scene.standings, time);
  const round = rowAt(scene.rounds, time);
  const clockS = standing?.clock_s ?? null;
  const words = [
    round && time < round.end_s + RESULT_S && `round ${round.number}`,
    standing && !["play", "round"].includes(standing.phase) && standing.phase,
    clockS !== null && clock(Math.max(0, clockS - time), 0),
  ].filter(Boolean).join(" · ");
  const scores = standing?.scores ?? [];
  refill("score", [scores, words], () => [
    ...scores.map(([name, team, points]) => coloured(`${name}: ${points}`, teamColour(team))),
    element("span", words, "dim"),
  ]);
  const result = resultAt(scene, time);
  refill("result", result, () => (result ? [element("span", result)] : []));
}

/** @type {(scene: Scene, time: number) => void} */
function showFeed(scene, time) {
  const recent = [...between(scene.kills, time - FEED_S, time), ...between(scene.lines, time - FEED_S, time)];
  const entries = recent.sort((one, other) => one.time - other.time).slice(-MOST_FEED_LINES);
  refill("feed", entries, () => entries.map((entry) => {
    if ("text" in entry) return element("div", entry.text, "look");
    const victim = nameTag(scene, entry.victim, entry.time);
    const how = element("span", ` ${entry.how} `, "dim");
    return element("div", "", "", ...(entry.killer === null ? [victim, how] : [nameTag(scene, entry.killer, entry.time), how, victim]));
  }));
}

/** @type {(scene: Scene, time: number, choose: (id: string) => void) => void} */
function showScoreboard(scene, time, choose) {
  const rows = new Map(scene.tracks.map((track) => {
    const team = nearestPose(track, time)?.team ?? 0;
    return [track.id, { id: track.id, team, isAlive: Boolean(poseAt(track, time)), kills: 0, deaths: 0 }];
  }));
  for (const kill of between(scene.kills, -1, time)) {
    const killer = kill.killer === kill.victim ? undefined : rows.get(kill.killer ?? "");
    const victim = rows.get(kill.victim);
    if (killer) killer.kills++;
    if (victim) victim.deaths++;
  }
  const ranked = [...rows.values()].sort((one, other) => one.team - other.team || other.kills - one.kills);
  refill("scoreboard", ranked, () => ranked.map(({ id, isAlive, kills, deaths }) =>
    button("", isAlive ? "" : "dead", () => choose(id), nameTag(scene, id, time), element("span", `${kills} / ${deaths}`))));
}

/** From the top: the rounds in their winners' colours, the moments of the check, and the player's kills and shots.
 * @type {(canvas: HTMLCanvasElement, scene: Scene, track: Track, moments: Moment[]) => void} */
function drawTimeline(canvas, scene, track, moments) {
  canvas.width = canvas.clientWidth;
  const pen = penOf(canvas);
  /** @type {(time: number) => number} */
  const x = (time) => ((time - scene.start_s) / (scene.end_s - scene.start_s)) * canvas.width;
  /** @type {(from: number, to: number, top: number, height: number, colour: string) => void} */
  const bar = (from, to, top, height, colour) => {
    pen.fillStyle = colour;
    pen.fillRect(x(from), top, Math.max(1, x(to) - x(from)), height);
  };
  for (const round of scene.rounds) {
    bar(round.time, round.end_s, 0, 13, teamColour(round.team));
    if (x(round.end_s) - x(round.time) > 16) label(pen, `${round.number}`, [x(round.time) + 3, 11], COLOURS.dark, "left", 11);
  }
  for (const moment of moments) disc(pen, [x(moment.start_s), 19], 3.5, COLOURS.look);
  for (const shot of track.shots) bar(shot.time, shot.time, 32, 8, shot.hit ? COLOURS.hit : COLOURS.miss);
  for (const kill of scene.kills) if (kill.killer === track.id) bar(kill.time, kill.time, 25, 15, "#fff");
}
