"""Writes the event log of a random system, and prints the truth as JSON."""

import argparse
import dataclasses
import json
import sys

from .case import ORDERS, Case, generate
from .output import LINES
from .simulation import Change
from .system import Shape


def parse_arguments() -> tuple[Case, str]:
    parser = argparse.ArgumentParser(prog="python3 -m event_logs", description=__doc__)
    add = parser.add_argument
    for field in dataclasses.fields(Case) + dataclasses.fields(Shape):
        if field.type in (int, float):
            add("--" + field.name.replace("_", "-"), type=field.type, default=field.default,
                help="default: %(default)s")
    add("--clients", action="store_true", help="give each request a machine of its own")
    add("--order", choices=ORDERS, default=Case.order)
    add("--form", choices=LINES, default=Case.form)
    add("--change", type=Change.parse, default=Change(), help="SEGMENT=+100ms or SEGMENT=0.5x")
    add("-o", "--output", required=True, help="file for the log")
    options = vars(parser.parse_args())
    path = options.pop("output")
    shape = Shape(**{field.name: options.pop(field.name) for field in dataclasses.fields(Shape)})
    return Case(shape=shape, **options), path


def main() -> None:
    case, path = parse_arguments()
    try:
        with open(path, "w", encoding="utf-8") as out:
            truth = generate(case, out)
    except (OSError, ValueError) as error:
        sys.exit(f"cannot write {path}: {error}")
    print(json.dumps(dataclasses.asdict(truth)))


if __name__ == "__main__":
    main()
