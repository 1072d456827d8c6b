"""Random queries on random requests, against the definition worked out pair by pair."""

import math
from itertools import product
from random import Random

from harness import TestCase, main, pythia_json
from query_traces import Node, otlp_lines, walk

ROUNDS = 200
NAMES = "ABC"


def random_children(rng, start, end, depth, has_forks):
    """Children mostly follow each other. Times are distinct, and nested as the nodes are."""
    count = rng.randint(0, 4) if depth and end - start > 50 else 0
    times = sorted(rng.sample(range(start + 1, end), 2 * count))
    overlaps = count > 1 and rng.random() < 0.5
    if overlaps:
        times[1], times[2] = times[2], times[1]
    children = [random_node(rng, *pair, depth - 1, has_forks)
                for pair in zip(times[::2], times[1::2])]
    if overlaps and has_forks and children[0].name:  # where forks are recorded, all of them are
        children[0] = fork(rng, children[0].start, children[0].end, children[0].children)
    return children


def fork(rng, start, end, children):
    for child in children:
        child.is_async = False
    return Node(None, start, rng.choice([end, end, None]), children)


def random_node(rng, start, end, depth, has_forks):
    children = random_children(rng, start, end, depth, has_forks)
    if has_forks and rng.random() < 0.2:
        return fork(rng, start, end, children)
    values = {"k": rng.randrange(3)} | ({"v": rng.randrange(-50, 50)} if rng.random() < 0.8 else {})
    return Node(rng.choice(NAMES), start, end, children, values, is_async=rng.random() < 0.15)


def random_request(rng):
    first = [Node(name, n, n + 1, values={"k": n, "v": n}) for n, name in enumerate(NAMES)]
    return Node("root", 0, 10**9, first + random_children(rng, 10, 10**9, 4, rng.random() < 0.6))


def happened_before(a, b):
    """Of two paths from the root."""
    shared = sum(x is y for x, y in zip(a, b))
    if shared == len(b) or shared == len(a):
        return shared < len(b)
    if any(node.end is None or node.is_async for node in a[shared:]):
        return False
    for node in b[shared:]:
        if a[shared].end <= node.start:
            return True
        may_hold_the_join = not a[shared].name and node.name and not node.is_async
        if not may_hold_the_join:
            break
    return False


class Stage:
    """An alias, and those before it. A tuple maps each alias to a span's values."""

    def __init__(self, rng, aliases, is_last=False):
        self.alias = aliases.pop()
        self.points = rng.sample(NAMES, rng.randint(1, 2))
        self.choice = None if is_last else rng.choice([None, None, "FirstN", "MostRecentN"])
        self.count = rng.randint(1, 3)
        self.inputs = []
        while aliases and rng.random() < 0.7:
            self.inputs.append(Stage(rng, aliases))
        self.aliases = [self.alias] + [alias for each in self.inputs for alias in each.aliases]
        self.is_query = is_last or rng.random() < 0.3
        self.known = {}
        self.conditions = [(rng.choice(self.aliases), rng.choice(self.aliases))
                           for _ in range(rng.randint(0, 2) * self.is_query)]

    def tuples(self, path, paths):
        if path not in self.known:
            self.known[path] = self.join(path, paths)
        return self.known[path]

    def join(self, path, paths):
        offers = [each.offer(path, paths) for each in self.inputs]
        joined = ({self.alias: path[-1].values} | {k: v for part in parts for k, v in part.items()}
                  for parts in product(*offers))
        return list(filter(self.passes, joined))

    def passes(self, row):
        return all("v" in row[x] and row[x]["v"] > -20 * row[y]["k"] for x, y in self.conditions)

    def offer(self, later, paths):
        earlier = [path for path in paths
                   if path[-1].name in self.points and happened_before(path, later)]
        earlier.sort(key=lambda path: path[-1].start, reverse=self.choice == "MostRecentN")
        made = [self.tuples(path, paths) for path in earlier]
        made = [tuples for tuples in made if tuples or not self.is_query]
        return [each for tuples in made[:self.count if self.choice else None] for each in tuples]


class Writer:
    """The text of a query whose last stage is given. Named queries are added to `script`."""

    def __init__(self, last, script):
        self.script = script
        self.owners = {}  # the named query's alias, for each alias inside one
        self.text = f"From {last.alias} In {', '.join(last.points)}"
        self.join_inputs(last)
        for x, y in last.conditions:
            self.text += f" Where {self.field(x, 'v')} > -20 * {self.field(y, 'k')}"

    def field(self, alias, name):
        return f"{self.owners[alias]}.{alias}_{name}" if alias in self.owners else f"{alias}.{name}"

    def define(self, stage):
        inner = Writer(stage, self.script)
        columns = (f"{inner.field(alias, name)} As {alias}_{name}"
                   for alias in stage.aliases for name in "kv")
        self.script.append(f"q{stage.alias} = {inner.text} Select {', '.join(columns)}")
        self.owners |= dict.fromkeys(stage.aliases, stage.alias)
        return f"q{stage.alias}"

    def join_inputs(self, later):
        for stage in later.inputs:
            source = self.define(stage) if stage.is_query else ", ".join(stage.points)
            if stage.choice:
                source = f"{stage.choice}({source}, {stage.count})"
            self.text += f" Join {stage.alias} In {source} On {stage.alias} -> {later.alias}"
            if not stage.is_query:
                self.join_inputs(stage)


AGGREGATES = {
    "COUNT": len,
    "SUM": sum,
    "MIN": min,
    "MAX": max,
    "AVERAGE": lambda values: sum(values) / len(values),
    "MEDIAN": lambda values: sorted(values)[math.ceil(len(values) / 2) - 1],
}


def aggregate(name, x, y, tuples):
    values = [each[x]["v"] * each[y]["k"] for each in tuples if "v" in each[x]]
    return AGGREGATES[name](values) if values or name == "COUNT" else None


def expected_rows(last, keys, aggregates, requests):
    groups = {} if keys else {(): []}
    for request in requests:
        paths = [path for path in walk(request) if path[-1].name]
        for path in (path for path in paths if path[-1].name in last.points):
            for each in last.tuples(path, paths):
                groups.setdefault(tuple(each[alias]["k"] for alias in keys), []).append(each)
    return [[*key, len(tuples), *(aggregate(*each, tuples) for each in aggregates)]
            for key, tuples in sorted(groups.items())]


def query_text(last, keys, aggregates):
    script = []
    writer = Writer(last, script)
    columns = [writer.field(alias, "k") for alias in keys] + ["COUNT"]
    columns += [f"{name}({writer.field(x, 'v')} * {writer.field(y, 'k')})"
                for name, x, y in aggregates]
    return ";\n".join([*script, f"{writer.text} Select {', '.join(columns)}"])


class RandomQueries(TestCase):
    def test_rows_are_those_of_the_definition(self):
        with_tuples = 0
        for seed in range(ROUNDS):
            rng = Random(seed)
            requests = [random_request(rng) for _ in range(3)]
            last = Stage(rng, list("abcd"), is_last=True)
            keys = rng.choices(last.aliases, k=rng.randint(0, 2))
            aggregates = [(name, *rng.choices(last.aliases, k=2))
                          for name in rng.sample(list(AGGREGATES), 3)]
            text = query_text(last, keys, aggregates)
            rows = pythia_json("query", text, "-", "--no-skew-correction",
                               stdin=otlp_lines(requests))["rows"]
            self.assertEqual(rows, expected_rows(last, keys, aggregates, requests),
                             f"{seed}: {text}")
            with_tuples += bool(rows and rows[0][len(keys)])
        self.assertGreater(with_tuples, ROUNDS / 2)


if __name__ == "__main__":
    main()
