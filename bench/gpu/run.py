"""Checks and times the kernels in this folder, and prints the table."""

import argparse
import json
import multiprocessing
import statistics
import sys
import time
from multiprocessing.connection import Connection
from pathlib import Path

import torch
from entry import Entry
from manifest import ENTRIES
from measure import OURS, get_copy_bandwidth, list_trials

FOLDER = Path(__file__).parent
# Longer than any one compilation by a peer.
SECONDS_TO_HANG = 60

# An entry's name, and a position among its shapes.
Job = tuple[str, int]
# For each contestant, its seconds, or why it has none.
Results = dict[Job, dict[str, float | str]]


def work(results: Results, jobs: list[Job], simulated: bool, pipe: Connection) -> None:
    """Reports each trial before it starts, so that a crash or a hang is blamed on it."""
    entries = {entry.name: entry for entry in ENTRIES}
    torch.compiler.config.recompile_limit = 1000
    for job in jobs:
        pipe.send((job, "", ""))
        for name, trial in list_trials(FOLDER, entries[job[0]], job[1], simulated):
            if name in results[job]:
                continue
            pipe.send((job, name, "crashed, hung or ran out of time"))
            try:
                pipe.send((job, name, trial()))
            except Exception as error:
                pipe.send((job, name, (str(error) or repr(error)).splitlines()[0]))
                # After a fault on the GPU this throws, and a new process goes on.
                if not simulated:
                    torch.cuda.synchronize()
    pipe.send((jobs[-1], "", ""))


def collect(jobs: list[Job], simulated: bool, deadline: float) -> Results:
    results: Results = {job: {} for job in jobs}
    context = multiprocessing.get_context("spawn")
    while jobs and time.monotonic() < deadline:
        receiver, sender = context.Pipe(duplex=False)
        worker = context.Process(target=work, args=(results, jobs, simulated, sender))
        worker.start()
        sender.close()
        job, name = jobs[0], ""
        try:
            while receiver.poll(min(SECONDS_TO_HANG, deadline - time.monotonic())):
                job, name, result = receiver.recv()
                if name:
                    results[job][name] = result
        except EOFError:
            pass
        worker.kill()
        worker.join()
        # A job that stopped outside any trial would only stop there again.
        jobs = jobs[jobs.index(job) + (not name) :]
    return results


def print_entry(entry: Entry, results: Results, shapes: list[int]) -> None:
    ratios: dict[str, list[float]] = {peers: [] for peers in entry.targets}
    for shape in shapes:
        trials = results[entry.name, shape].items()
        seconds = {name: x for name, x in trials if isinstance(x, float)}
        ours = [(x, name) for name, x in seconds.items() if name.startswith(OURS)]
        if not ours:
            continue
        best, name = min(ours)
        sizes = " ".join(
            f"{key}={value}"
            for key, value in entry.get_shapes()[shape].items()
            if isinstance(value, int)
        )
        others = ", ".join(
            f"{x / best:.2f}x {peer.removeprefix(OURS)}"
            for peer, x in seconds.items()
            if peer != name
        )
        name = name.removeprefix(OURS)
        print(f"| {entry.name} | {sizes} | {1e6 * best:.1f} | {name} | {others} |")
        for peers, found in ratios.items():
            if all(peer in seconds for peer in peers.split("|")):
                found.append(min(seconds[peer] for peer in peers.split("|")) / best)
    for peers, found in ratios.items():
        verdict = "not measured on every shape"
        if len(found) == len(shapes):
            mean = statistics.geometric_mean(found)
            verdict = (
                f"{mean:.2f}x, {'met' if mean >= entry.targets[peers] else 'missed'}"
            )
        target = f"{entry.targets[peers]}x {peers.replace('|', ' and ')}"
        print(
            f"| **{entry.name}** | geometric mean | | | {verdict} (target {target}) |"
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="entries; by default all")
    parser.add_argument("--simulate", action="store_true", help="small shapes, no GPU")
    parser.add_argument("--seconds", type=float, default=450, help="when to stop")
    options = parser.parse_args()
    deadline = time.monotonic() + options.seconds
    packed = json.loads((FOLDER / "packed.json").read_text())
    if unknown := set(options.names) - set(packed["entries"]):
        parser.error(f"not in this folder: {', '.join(sorted(unknown))}")
    if not (options.simulate or torch.cuda.is_available()):
        parser.error("PyTorch finds no GPU; --simulate runs small shapes without one")
    entries = [e for e in ENTRIES if e.name in (options.names or packed["entries"])]

    def get_timed(entry: Entry) -> list[int]:
        return [0] if options.simulate else list(range(1, 1 + len(entry.shapes)))

    # Every entry gets its turn before any gets another.
    jobs = [
        (entry.name, shape) for entry in entries for shape in {0, *get_timed(entry)}
    ]
    results = collect(sorted(jobs, key=lambda job: job[1]), options.simulate, deadline)

    if options.simulate:
        print("Simulated on a CPU: these times say nothing about a GPU.")
    else:
        bandwidth = get_copy_bandwidth(False) / 1e12
        print(f"{torch.cuda.get_device_name()}, copying at {bandwidth:.2f} TB/s.")
    print("\n| Kernel | Shape | µs | Best | Speed-up over |\n|---|---|---|---|---|")
    for entry in entries:
        print_entry(entry, results, get_timed(entry))
    print(f"\n{packed['compilation']}\n")

    status = 0
    for entry in entries:
        for shape in sorted({0, *get_timed(entry)}):
            trials = {OURS + name: "not run" for name in entry.configurations}
            for name, result in (trials | results[entry.name, shape]).items():
                if isinstance(result, str):
                    status |= name.startswith(OURS)
                    print(f"- {entry.name}, shape {shape}, {name}: {result}")
    print("Some of TileIR's kernels failed." if status else "All checks passed.")
    return status


if __name__ == "__main__":
    sys.exit(main())
