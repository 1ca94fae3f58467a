"""Times a relink in a session that has made the link before, after one object has changed."""

import math
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

import measure
from linkers import Linker
from places import CACHE
from workloads import Workload

# The machine's speed drifts, so the two sides take turns.
ROUNDS = 7
# A session takes its notes during its second link.
UNTIMED_RELINKS = 2


def relink_command(link: measure.Link, runs: int) -> list[str]:
    """The object that changes is the largest of the program's own."""
    program, *arguments = link.command
    own = [name for name in arguments if name.endswith(".o") and name.startswith(str(CACHE))]
    original = max(own, key=lambda name: Path(name).stat().st_size)
    changing = str(shutil.copy(original, link.output.parent))
    arguments[arguments.index(original)] = changing
    return [program, "--relink", str(UNTIMED_RELINKS + runs), changing, *arguments]


def compare(workload: Workload, host: Linker, peers: list[Linker], runs: int) -> str:
    per_round = math.ceil(runs / ROUNDS)
    with tempfile.TemporaryDirectory(prefix="liblink-bench-", dir=CACHE) as folder:
        own_link = measure.prepare(workload, host, Path(folder))
        command = relink_command(own_link, per_round)
        links = {peer.name: measure.prepare(workload, peer, Path(folder)) for peer in peers}
        times: dict[str, list[float]] = {name: [] for name in links}
        relinks: list[float] = []
        for _ in range(ROUNDS):
            for name, link in links.items():
                measure.time_once(link)
                times[name] += [measure.time_once(link)["wall"] for _ in range(per_round)]
            relinks += map(float, subprocess.check_output(command, text=True).split()[UNTIMED_RELINKS:])
        for link in [own_link, *links.values()]:
            measure.check(workload, link)
    theirs, fastest = min((statistics.median(walls), name) for name, walls in times.items())
    ours = statistics.median(relinks)
    return (
        f"{workload.name}: relink {ours * 1e3:.1f} ms, {fastest} {theirs * 1e3:.1f} ms, {theirs / ours:.1f}x"
    )
