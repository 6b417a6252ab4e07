"""A backend's use of the admin API, with requests. `.ci/admin-clients` starts the server."""

import json
import os
import subprocess
from collections.abc import Iterator
from typing import Any

import requests

URL = os.environ["ADMIN_URL"]
# A read that waits for longer than this fails, so a silent stream needs its heartbeat.
TIMEOUT_S = 10


def wait_for(events: Iterator[dict[str, Any]], kind: str) -> dict[str, Any]:
    return next(event for event in events if event["event"] == kind)


def check_routes(session: requests.Session) -> None:
    assert requests.head(f"{URL}/healthz", timeout=TIMEOUT_S).status_code == 200
    assert requests.post(f"{URL}/v1/kick", json={"player": "a"}, timeout=TIMEOUT_S).status_code == 401
    assert session.get(f"{URL}/v1/status", timeout=TIMEOUT_S).json()["healthy"]
    assert session.put(f"{URL}/v1/ban", timeout=TIMEOUT_S).status_code == 405

    banned = session.post(
        f"{URL}/v1/ban", json={"identity": "mallory", "reason": "tricherie avérée"}, timeout=TIMEOUT_S
    )
    assert banned.json()["banned"]["reason"] == "tricherie avérée"
    chunks = iter([b'{"identity":', b'"mallory"}'])
    assert session.post(f"{URL}/v1/unban", data=chunks, timeout=TIMEOUT_S).json() == {"lifted": 1}


def follow_a_match(session: requests.Session) -> None:
    stream = session.get(f"{URL}/v1/events", stream=True, timeout=TIMEOUT_S)
    events = (json.loads(line) for line in stream.iter_lines())
    wait_for(events, "heartbeat")

    swarm = [os.environ["BORESIGHT"], "swarm", os.environ["GAME_ADDRESS"], "--bots=2", "--light", "--duration=2s"]
    subprocess.run(swarm, check=True, stdout=subprocess.DEVNULL)
    assert len(wait_for(events, "match_ended")["players"]) == 2

    # The server still runs, so the result did not wait for the stream's end.
    assert session.post(f"{URL}/v1/drain", timeout=TIMEOUT_S).json()["draining"]
    assert "draining" in [event["event"] for event in events]


def main() -> None:
    with requests.Session() as session:
        session.headers["Authorization"] = f"Bearer {os.environ['BORESIGHT_ADMIN_TOKEN']}"
        check_routes(session)
        follow_a_match(session)
    print("requests drives the admin API")


if __name__ == "__main__":
    main()
