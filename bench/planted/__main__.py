"""Writes the traces of a random system with one planted cause, and prints the truth as JSON."""

import argparse
import dataclasses
import json
import sys

from .case import Case, generate
from .planting import RECIPES


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m planted", description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=1)
    add("--cause", choices=RECIPES, required=True)
    add("--requests", type=int, default=Case.requests, help="requests served, before sampling")
    add("--points", type=int, default=Case.points, help="least (service, span name) pairs")
    add("--sample-rate", type=float, default=Case.sample_rate, help="share of traces kept")
    add("--starts", type=float, default=Case.starts, help="when the cause begins, from 0 to 1")
    add("--ends", type=float, default=Case.ends, help="when it is over, from 0 to 1")
    add("--share", type=float, default=Case.share, help="part of the requests that it strikes")
    add("-o", "--output", required=True, help="file for the OTLP JSON lines")
    options = vars(parser.parse_args())
    path = options.pop("output")
    try:
        case = Case(**options)
    except ValueError as error:
        parser.error(str(error))
    try:
        with open(path, "w", encoding="utf-8") as output:
            truth = generate(case, output)
    except OSError as error:
        sys.exit(f"cannot write {path}: {error.strerror}")
    print(json.dumps(dataclasses.asdict(truth)))


if __name__ == "__main__":
    main()
