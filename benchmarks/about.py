"""How well About ranks the files that labelled descriptions are about, as NDCG@10.

Each folder of queries has `repos.jsonl`, and `NAME.jsonl` for each repository in it. CLONES/NAME is a checkout.
"""

import argparse
import json
import math
import statistics
from collections import defaultdict
from pathlib import Path

from benchmarks.common import print_table
from tests.support.driving import Driver

RANKS = 10
RANKS_FOR_ROW = 5


def records(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_text().splitlines()]


def ndcg(paths: list[str], relevant: set[str]) -> float:
    gains = [1 / math.log2(rank + 2) for rank in range(RANKS)]
    return sum(gain for gain, path in zip(gains, paths, strict=False) if path in relevant) / sum(gains[: len(relevant)])


def measure(driver: Driver, case: dict, subfolder: str, arguments: argparse.Namespace) -> dict[str, float]:
    rows = driver.search(case["query"], arguments.mode, folder=subfolder)
    relevant = {*case["relevant"], *case["secondary"]}
    scores = {"NDCG@10": ndcg(list(dict.fromkeys(row.path for row in rows if row.path)), relevant)}
    if top := next((row for row in rows if row.is_pickable), None):
        scores[f"{'Right' if top.path in relevant else 'Wrong'} top row is marked weak"] = top.is_approximate
    own = [row for row in rows[:RANKS_FOR_ROW] if row.path == case["relevant"][0]]
    if own and "definition" in case:
        scores["Row is the definition"] = bool(own[0].definition) and own[0].definition.name == case["definition"]
    if arguments.misses and scores["NDCG@10"] < 0.6:
        print(f"{case['query']}: wanted {case['relevant'][0]}, got {[row.path for row in rows[:3]]}")
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("queries", type=Path, nargs="+")
    parser.add_argument("--set", choices=("tune", "check"), default="tune")
    parser.add_argument("--mode", default="about")
    parser.add_argument("--misses", action="store_true")
    arguments = parser.parse_args()
    table: defaultdict[str, defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for folder in arguments.queries:
        for repo in (each for each in records(folder / "repos.jsonl") if each["set"] == arguments.set):
            with Driver((arguments.clones / repo["name"]).resolve(), "bundled") as driver:
                driver.warm_up()
                for case in records(folder / f"{repo['name']}.jsonl"):
                    for name, score in measure(driver, case, repo["subfolder"], arguments).items():
                        for group in ("all", case["category"]):
                            table[f"{folder}: {group}"][name].append(score)
    names = sorted({name for scores in table.values() for name in scores})
    rows = [
        [group, *(f"{statistics.mean(each):.3f} of {len(each)}" if (each := scores[name]) else "" for name in names)]
        for group, scores in sorted(table.items())
    ]
    print_table(["Queries", *names], rows)


if __name__ == "__main__":
    main()
