"""Run benchmark areas and print a Markdown table for each."""

import argparse
import importlib
import pkgutil
from pathlib import Path

import benchmarks


def main() -> None:
    modules = (
        importlib.import_module(f"benchmarks.{module.name}")
        for module in pkgutil.iter_modules(benchmarks.__path__)
        if module.name != "__main__"
    )
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("areas", nargs="*", help="module names in benchmarks/; default: all")
    parser.add_argument("--data", type=Path, help="a folder that holds speech/ and tables/")
    parser.add_argument("--all", action="store_true", help="also the rows behind each summary")
    args = parser.parse_args()
    chosen = [importlib.import_module(f"benchmarks.{area}") for area in args.areas]
    for area in chosen or [module for module in modules if hasattr(module, "run")]:
        print(f"\n### {area.__name__.removeprefix('benchmarks.')}\n")
        print("| what | lrcore | beside | outcome | target |\n|---|---|---|---|---|")
        for row in area.run(args.data):
            if row.detail and not args.all:
                continue
            verdict = {True: ", met", False: ", **missed**", None: ""}[row.met]
            print("| " + " | ".join([*row[:4], row.target + verdict]) + " |", flush=True)


if __name__ == "__main__":
    main()
