"""How long others' requests take while a crowd bets on a wallet that hangs, against the same crowd on a sound wallet:
python -m bench.wallet_isolation"""

import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from threading import Event
from typing import Any
from uuid import uuid4

import httpx

from config.processes import COMMANDS
from tests.rig.installation import Installation
from tests.rig.servers import free_port, is_listening, wait_for

CROWD, PAUSE_SECONDS = 16, 2  # twice the web threads; each bets again this long after a response
TURNS, SECONDS_A_TURN = 3, 10


class Player:
    def __init__(self, url: str, key: str, table: str, *, deposit: bool) -> None:
        self.http, name = httpx.Client(base_url=f"{url}/v1", timeout=60, trust_env=False), uuid4().hex
        self.secret, self.seconds = key, list[float]()
        self.call("PUT", f"/operator/players/{name}", {})
        if deposit:
            self.call("POST", f"/operator/players/{name}/deposits", {"amount": 10**8, "currency": "EUR"})
        self.secret = self.call("POST", "/operator/sessions", {"player_id": name, "currency": "EUR", "table": table})[
            "token"
        ]

    def call(self, method: str, path: str, body: object) -> Any:
        headers, start = {"Authorization": f"Bearer {self.secret}", "Idempotency-Key": uuid4().hex}, time.perf_counter()
        response = self.http.request(method, path, json=body, headers=headers).json()
        self.seconds.append(time.perf_counter() - start)
        return response

    def play_round(self) -> bool:
        view = self.call("POST", "/play/bets", {"bets": [{"seat": 1, "amount": 100}]})
        while "round" in view and view["round"]["status"] != "settled":
            bet = view["round"]["bets"][0]
            action = next(each for each in ("decline", "stand", "fold", *bet["actions"]) if each in bet["actions"])
            view = self.call("POST", "/play/decisions", {"bet": bet["id"], "turn": bet["turn"], "action": action})
        return "round" in view

    def play_until(self, stop: Event, offset: float) -> None:
        stop.wait(offset)
        while not stop.is_set():
            self.play_round()
            stop.wait(PAUSE_SECONDS)


def new_operator(site: Installation, name: str, *sandbox: str, seamless: bool) -> str:
    port = free_port()
    wallet = ["--wallet", "seamless", "--wallet-url", f"http://127.0.0.1:{port}"] if seamless else []
    staff = ["--manager", f"m@{name}.example", "--compliance", f"c@{name}.example"]
    key: str = site.json("setup", "--name", name, *wallet, *staff)["operator_key"]
    if seamless:
        site.start(site.manage("sandbox_wallet", name, *sandbox))
        wait_for(partial(is_listening, port), seconds=300)
    return key


def measure(watched: dict[str, Player], crowds: dict[str, list[Player]]) -> dict[tuple[str, str], list[float]]:
    """The crowds take turns, so that the machine's other work falls on both alike."""
    seconds = defaultdict(list)
    for wallet, crowd in [*crowds.items()] * TURNS:
        stop, until = Event(), time.monotonic() + SECONDS_A_TURN
        with ThreadPoolExecutor(CROWD) as pool:
            for number, player in enumerate(crowd):
                pool.submit(player.play_until, stop, PAUSE_SECONDS * number / CROWD)
            try:
                while time.monotonic() < until:
                    for name, player in watched.items():
                        player.seconds = []
                        if not player.play_round():
                            raise RuntimeError(f"A stake was refused at {name} while the wallet was {wallet}.")
                        seconds[name, wallet] += player.seconds
            finally:
                stop.set()
    return seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder), "postgresql") as site:
        lido = new_operator(site, "lido", seamless=False)
        sound = new_operator(site, "sound", seamless=True)
        hanging = new_operator(site, "hanging", "--mishap", "hang", seamless=True)
        other = new_operator(site, "other", seamless=True)
        for name in ("worker", "beat"):
            site.start(COMMANDS[name])
        site.serve(COMMANDS["web"])
        tables = httpx.get(f"{site.url}/v1/operator/tables", headers={"Authorization": f"Bearer {lido}"}, timeout=60)
        shared = next(table["slug"] for table in tables.json()["results"] if table["kind"] == "shared")
        watched = {
            "a private table": Player(site.url, lido, "european", deposit=True),
            "a shared table": Player(site.url, lido, shared, deposit=True),
            "another seamless wallet": Player(site.url, other, "european", deposit=False),
        }
        crowds = {
            wallet: [Player(site.url, key, "european", deposit=False) for _ in range(CROWD)]
            for wallet, key in (("sound", sound), ("hanging", hanging))
        }
        seconds = measure(watched, crowds)
    for name in watched:
        usual, during = seconds[name, "sound"], seconds[name, "hanging"]
        ratios = median(during) / median(usual), quantiles(during, n=20)[-1] / quantiles(usual, n=20)[-1]
        counts = f"{len(during)} and {len(usual)} requests"
        sys.stdout.write(f"{name}: median {ratios[0]:.2f}x, 95th percentile {ratios[1]:.2f}x ({counts})\n")


if __name__ == "__main__":
    main()
