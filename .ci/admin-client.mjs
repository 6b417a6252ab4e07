// A backend's use of the admin API, with Node's fetch and http. `.ci/admin-clients` starts the server.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";

const { ADMIN_URL, BORESIGHT, BORESIGHT_ADMIN_TOKEN, GAME_ADDRESS } = process.env;
const headers = { Authorization: `Bearer ${BORESIGHT_ADMIN_TOKEN}` };

function post(route, body) {
  return fetch(`${ADMIN_URL}/v1/${route}`, { method: "POST", headers, body: JSON.stringify(body) });
}

// Without a Content-Length, `http` sends chunks.
async function postInChunks(route, chunks) {
  const request = http.request(`${ADMIN_URL}/v1/${route}`, { method: "POST", headers });
  for (const chunk of chunks) request.write(chunk);
  const [response] = await once(request.end(), "response");
  return json(response);
}

async function* eventsOf(response) {
  let unfinished = "";
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    const lines = (unfinished + text).split("\n");
    unfinished = lines.pop();
    for (const line of lines) yield JSON.parse(line);
  }
}

assert.equal((await fetch(`${ADMIN_URL}/healthz`, { method: "HEAD" })).status, 200);
assert.equal((await fetch(`${ADMIN_URL}/v1/status`)).status, 401);
assert.equal((await fetch(`${ADMIN_URL}/v1/drain`, { headers })).headers.get("allow"), "POST");
assert.equal((await post("ban", { identity: "mallory" })).status, 200);
assert.deepEqual(await postInChunks("unban", ['{"identity":', '"mallory"}']), { lifted: 1 });

const stream = await fetch(`${ADMIN_URL}/v1/events`, { headers });
await promisify(execFile)(BORESIGHT, ["swarm", GAME_ADDRESS, "--bots=2", "--light", "--duration=2s"]);
const kinds = [];
for await (const event of eventsOf(stream)) {
  kinds.push(event.event);
  if (event.event === "match_ended") {
    assert.equal(event.players.length, 2);
    // The server still runs, so the result did not wait for the stream's end.
    assert.equal((await post("drain", {})).status, 200);
  }
}
assert.ok(kinds.includes("draining"));
console.log("Node drives the admin API");
