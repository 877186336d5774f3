"""Runs every benchmark behind the figures in docs/reference/benchmarks.md."""

import argparse
import subprocess
import sys
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that the docs describe")
    parser.add_argument("--peers", required=True, help="has the peers that the docs list")
    parser.add_argument("--orange", required=True, help="has Orange3")
    given = parser.parse_args()
    data, peers = given.data, ["--peers", given.peers]
    runs = [
        ["accuracy", data / "suite"],
        ["risk", data / "risk"],
        ["scorecard", data],
        ["card_speed", data],
        ["slopes", data / "risk"],
        ["slopes", data / "big"],
        ["regression", data],
        ["tariffs", data],
        ["rate_trees", data],
        ["trees", data, *peers],
        ["corners", data],
        ["rules", data, *peers, "--orange", given.orange],
        ["alerts", data, *peers],
        ["reducts", data],
        ["associations", data / "suite", *peers],
        ["subgroups", data / "risk", *peers],
        ["screening", data, *peers],
        ["reading"],
        ["one_case", data],
        ["startup"],
        ["workbench"],
        ["sweep"],
        ["startup", "--tables", data / "big/shoppers.csv.gz", "--jobs", "scorecard"],
        ["scale"],
    ]
    for name, *arguments in runs:  # a process each, so that none pays for another's memory
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments], check=True)


if __name__ == "__main__":
    main()
