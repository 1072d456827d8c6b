"""`pythia model`, on small systems whose structure is known."""

import random
import statistics

from harness import TestCase, main, pythia, pythia_json
from trace_files import EPOCH_US, HEADER

REQUESTS = 400


def log_of(serve, count=REQUESTS, seed=1):
    """`serve` gives one request's (task, event, time, item) rows; the item may be left out."""
    rng = random.Random(seed)
    lines = ["request,machine,timestamp,task,event,item"]
    for request in range(count):
        for task, event, time_us, *item in serve(rng):
            time_us += EPOCH_US + request * 1_000_000
            lines.append(f"r{request},host,{time_us},{task},{event},{''.join(item)}")
    return "\n".join(lines) + "\n"


def spans_of(serve, count=REQUESTS):
    """`serve` gives the (name, start, end) of the root's children. The root ends with the last."""
    rng = random.Random(1)
    lines = [HEADER]
    for trace in range(1, count + 1):
        base = EPOCH_US + trace * 1_000_000
        children = serve(rng)
        spans = [("root", 0, max(end for _, _, end in children) + 10), *children]
        for number, (name, start, end) in enumerate(spans, 1):
            parent = f"{1:016x}" if number > 1 else ""
            lines.append(f"{trace:032x},{number:016x},{parent},web,{name},{base + start},"
                         f"{base + end}")
    return "\n".join(lines) + "\n"


class Tasks:
    """Collects the rows of one request."""

    def __init__(self, rng):
        self.rng, self.rows = rng, []

    def work(self, mean_us):
        return 10 + round(self.rng.expovariate(1 / mean_us))

    def run(self, task, start_us, duration_us, *item):
        self.rows += [(task, "a", start_us, *item), (task, "b", start_us + duration_us, *item)]
        return start_us + duration_us


def tasks_in(pairs):
    return {tuple(name.partition(":")[0] for name in pair) for pair in pairs}


def slack_of(answer):
    return {each["segment"]: each["mean_us"] for each in answer["slack"]}


def fork_and_join(rng, cache_us=1000):
    tasks = Tasks(rng)
    fork = tasks.run("parse", 0, rng.randint(1000, 2000))
    join = max(tasks.run("db", fork, rng.randint(8000, 12_000)),
               tasks.run("cache", fork, cache_us + rng.randint(0, 500)))
    tasks.run("render", join, rng.randint(1000, 2000))
    return tasks.rows


def locked(rng, extra_us=0):
    tasks = Tasks(rng)
    fork = tasks.run("parse", 0, tasks.work(1000))
    arrivals = sorted((tasks.run(f"ready{side}", fork, tasks.work(2000)), side) for side in "xy")
    free = 0
    for arrival, side in arrivals:
        held = tasks.work(3000) + extra_us * (side == "x")
        free = tasks.run(f"hold{side}", max(arrival, free), held) + 20
    tasks.run("render", free, 1000)
    return tasks.rows


def piped(rng, factor=1):
    tasks = Tasks(rng)
    free = {"read": 0, "decode": 0, "draw": 0}
    for item in range(rng.randint(3, 25)):
        ready = 0
        for stage, mean_us in (("read", 300), ("decode", 1000), ("draw", 1000)):
            duration = tasks.work(mean_us) * (factor if stage == "read" else 1)
            ready = free[stage] = tasks.run(stage, max(ready, free[stage]), duration, f"i{item}")
    return tasks.rows


class Model(TestCase):
    def model(self, text, *flags):
        return pythia_json("model", self.write("input.csv", text), *flags)


class Relations(Model):
    def test_a_branch_that_is_never_last_is_presumed_to_join(self):
        answer = self.model(log_of(fork_and_join))
        self.assertEqual(tasks_in(answer["happens_before"]),
                         {("parse", "db"), ("parse", "cache"), ("db", "render"),
                          ("cache", "render")})
        presumed = [each["first"] for each in answer["support"]["happens_before"]
                    if each["presumed"]]
        self.assertEqual(presumed, ["cache:a->b"])
        self.assertEqual(answer["mutual_exclusion"], [])

    def test_a_loose_branch_does_not_join_a_call_that_another_task_made(self):
        def serve(rng):
            tasks = Tasks(rng)
            fork = tasks.run("parse", 0, tasks.work(1000))
            tasks.run("cache", fork + 20, rng.randint(100, 500))
            asked = fork + 1000 + tasks.work(2000)
            got = tasks.run("db", asked + 20, tasks.work(5000)) + 20
            done = got + tasks.work(2000)
            tasks.rows += [("api", "start", fork + 20), ("api", "ask", asked), ("api", "got", got),
                           ("api", "done", done)]
            tasks.run("render", done + 20, tasks.work(1000))
            return tasks.rows

        pairs = tasks_in(self.model(log_of(serve))["happens_before"])
        self.assertEqual({after for before, after in pairs if before == "cache"}, {"render"})

    def test_a_reply_is_told_from_its_receipt_despite_corrupt_times(self):
        def serve(rng):
            tasks = Tasks(rng)
            asked = tasks.work(2000)
            replied = tasks.run("db", asked + 5, tasks.work(5000))
            got = replied + rng.randint(5, 7)
            tasks.rows += [("api", "start", 0), ("api", "ask", asked),
                           ("api", "got", got + 900 * (rng.random() < 0.002)),
                           ("api", "done", got + 1000 + tasks.work(2000))]
            tasks.run("audit", replied + 200 + tasks.work(100), tasks.work(1000))
            return tasks.rows

        for seed in range(1, 4):
            pairs = tasks_in(self.model(log_of(serve, 2000, seed))["happens_before"])
            self.assertEqual({before for before, after in pairs if after == "audit"}, {"db"})

    def test_a_wait_that_noise_reverses_is_no_lock(self):
        def serve(rng):
            tasks = Tasks(rng)
            end = tasks.run("first", 0, 1000 + tasks.work(2000))
            is_corrupt = rng.random() < 0.003
            start = -rng.randint(20_000, 90_000) if is_corrupt else end + rng.randint(20, 40)
            tasks.run("second", start, 1000 + tasks.work(2000))
            return tasks.rows

        answer = self.model(log_of(serve, 2000))
        self.assertEqual(answer["mutual_exclusion"], [])
        self.assertEqual(tasks_in(answer["happens_before"]), {("first", "second")})

    def test_always_earlier_is_not_waited_for(self):
        def serve(rng):
            tasks = Tasks(rng)
            sent = tasks.run("send", 0, tasks.work(2000))
            tasks.run("note", sent, rng.randint(100, 3000))
            tasks.run("receive", sent + 5000, tasks.work(2000))
            return tasks.rows

        answer = self.model(log_of(serve))
        self.assertEqual(tasks_in(answer["happens_before"]),
                         {("send", "note"), ("send", "receive")})
        self.assertEqual(tasks_in(answer["order_only"]), {("note", "receive")})

    def test_noise_is_forgiven_and_real_exceptions_are_not(self):
        for rate, survives in ((0.002, True), (0.03, False)):
            def serve(rng):
                tasks = Tasks(rng)
                end = tasks.run("first", 0, 1000 + tasks.work(1000))
                tasks.run("second", end - 500 * (rng.random() < rate), 2000)
                return tasks.rows

            answer = self.model(log_of(serve, 2000))
            self.assertEqual(bool(answer["happens_before"]), survives, rate)
            for relation in answer["support"]["happens_before"]:
                self.assertEqual(relation["support"], 2000)
                self.assertGreater(relation["violations"], 0)

    def test_the_way_round_an_optional_segment_is_kept(self):
        def serve(rng):
            tasks = Tasks(rng)
            end = tasks.run("auth", 0, tasks.work(2000))
            if rng.random() < 0.5:
                end = tasks.run("refresh", end, tasks.work(2000))
            tasks.run("fetch", end, tasks.work(2000))
            return tasks.rows

        answer = self.model(log_of(serve), "--what-if", "auth:a->b=+50ms")
        self.assertEqual(tasks_in(answer["happens_before"]),
                         {("auth", "refresh"), ("refresh", "fetch")})
        self.assertEqual(tasks_in(answer["bypasses"]), {("auth", "fetch")})
        self.assertAlmostEqual(answer["what_if"]["mean_us"] - answer["latency"]["mean_us"], 50_000,
                               delta=0.01)

    def test_a_lock_is_told_from_segments_that_miss_each_other_by_chance(self):
        def serve(rng):
            tasks = Tasks(rng)
            tasks.run("tick", rng.randint(0, 100_000), 20)
            tasks.run("tock", rng.randint(0, 100_000), 20)
            return tasks.rows + locked(rng)

        self.assertEqual(tasks_in(self.model(log_of(serve))["mutual_exclusion"]),
                         {("holdx", "holdy")})

    def test_pipelines_are_neighbouring_stages(self):
        self.assertEqual(self.model(log_of(piped))["pipelines"],
                         [["read", "decode"], ["decode", "draw"]])

    def test_a_long_loop_is_reported_and_leaves_no_cycle(self):
        def serve(rng):
            events = ["start", *["ask", "got"] * rng.randint(1, 30), "end"]
            return [("job", event, 1000 * i + rng.randint(0, 900))
                    for i, event in enumerate(events)]

        answer = self.model(log_of(serve))
        self.assertEqual(answer["happens_before"], [["job:start->ask", "job:ask->got"],
                                                    ["job:ask->got", "job:got->end"]])
        self.assertEqual([loop["segments"] for loop in answer["loops"]],
                         [["job:ask->got", "job:got->ask"]])

    def test_names_in_two_orders_under_two_parents_leave_no_cycle(self):
        text = spans_of(lambda rng: [("x", 0, 100), ("y", 100, 200)])
        other = spans_of(lambda rng: [("y", 0, 100), ("x", 100, 200)], 100)
        other = other.replace("root", "other").replace("\n0", "\nf").partition("\n")[2]
        self.assertEqual(self.model(text + other)["happens_before"], [["web:x", "web:y"]])


class Slack(Model):
    def test_it_equals_that_of_trying_every_path(self):
        for seed in range(6):
            rng = random.Random(seed)
            after = [[]] + [rng.sample(range(task), min(task, 2)) for task in range(1, 7)]
            lag_us = 100 * (seed % 2)
            slacks = []

            def paths_from(task):
                later = [other for other, causes in enumerate(after) if task in causes]
                return [[task]] + [[task, *path] for other in later for path in paths_from(other)]

            def serve(rng):
                tasks, ends = Tasks(rng), []
                durations = [tasks.work(3000) for _ in after]
                for task, causes in enumerate(after):
                    start = max((ends[cause] + lag_us for cause in causes), default=0)
                    ends.append(tasks.run(f"t{task}", start, durations[task]))
                lengths = [(path, sum(durations[task] + lag_us for task in path) - lag_us)
                           for path in paths_from(0)]
                slacks.append({f"t{task}:a->b": max(ends) - max(
                    length for path, length in lengths if task in path) for task in range(7)})
                return tasks.rows

            answer = self.model(log_of(serve, 1500, seed), "--trace", "r7")
            for segment, mean_us in slack_of(answer).items():
                self.assertAlmostEqual(mean_us, statistics.fmean(each[segment] for each in slacks),
                                       delta=0.001, msg=(seed, segment))
            segments = answer["request"]["segments"]
            self.assertEqual({each["segment"]: each["slack_us"] for each in segments}, slacks[7])
            self.assertEqual([each["critical"] for each in segments],
                             [each["slack_us"] == 0 for each in segments])

    def test_the_slow_requests_are_put_down_to_the_segment_that_stalls(self):
        def serve(rng):
            return fork_and_join(rng, 50_000 if rng.random() < 0.06 else 1000)

        first = self.model(log_of(serve))["anomalies"]["segments"][0]
        self.assertEqual(first["segment"], "cache:a->b")
        self.assertGreater(first["share"], 0.9)


class WhatIf(Model):
    def check(self, write, before, change, after, tolerance=0.02):
        predicted = self.model(write(before), "--what-if", change)["what_if"]
        real = self.model(write(after))["latency"]
        for key in ("mean_us", "p99_us"):
            self.assertAlmostEqual(predicted[key] / real[key], 1, delta=tolerance, msg=key)

    def test_slack_absorbs_a_change_until_it_is_used_up(self):
        for extra_ms in (3, 20):
            self.check(log_of, fork_and_join, f"cache:a->b=+{extra_ms}ms",
                       lambda rng: fork_and_join(rng, 1000 + 1000 * extra_ms), 1e-6)

    def test_a_longer_hold_delays_the_other_holder(self):
        self.check(log_of, locked, "holdx:a->b=+10ms", lambda rng: locked(rng, 10_000))

    def test_a_fast_stage_becomes_the_bottleneck(self):
        self.check(log_of, piped, "read:a->b=10x", lambda rng: piped(rng, 10))

    def test_a_caller_that_only_waits_follows_its_callee(self):
        def serve(rng, factor=2):
            tasks = Tasks(rng)
            answered = tasks.run("server", 100, factor * tasks.work(5000))
            tasks.run("client", 0, answered + rng.randint(100, 120))
            return tasks.rows

        self.check(log_of, serve, "server:a->b=0.5x", lambda rng: serve(rng, 1))

    def test_a_callee_and_a_caller_that_end_together_do_not_wait_for_each_other(self):
        def serve(rng, factor=2):
            tasks = Tasks(rng)
            answered = tasks.run("server", tasks.work(300), factor * tasks.work(5000))
            tasks.run("client", 0, answered)
            return tasks.rows

        self.check(log_of, serve, "server:a->b=0.5x", lambda rng: serve(rng, 1))

    def test_spans_in_a_pool_of_workers(self):
        def serve(rng, factor=2):
            free, calls = [1000] * 3, [("plan", 0, 1000)]
            for _ in range(10):
                start = free.pop(free.index(min(free))) + rng.randint(5, 20)
                free.append(start + factor * rng.randint(2000, 6000))
                calls.append(("route", start, free[-1]))
            return calls

        self.check(spans_of, serve, "web:route=0.5x", lambda rng: serve(rng, 1))

    def test_changes_add_up_and_apply_to_parents(self):
        text = spans_of(lambda rng: [("x", 0, 1990)])
        answer = self.model(text, "--what-if", "web:x=-1ms", "--what-if", "web:root=3x")
        self.assertEqual(answer["what_if"]["mean_us"], 3000)


class Analyze(TestCase):
    def test_a_span_that_merely_ended_first_is_not_on_the_path(self):
        """Timing alone would often go from the long branch into the short one."""
        def serve(rng):
            query = rng.randint(10_000, 20_000)
            return [("query", 0, query), ("log", 0, rng.randint(12_000, 22_000)),
                    ("render", query + 5000, query + 30_000)]

        report = pythia_json("analyze", self.write("spans.csv", spans_of(serve)))
        times = {each["operation"]: each["mean_us"] for each in report["groups"][0]["time"]}
        self.assertEqual(times.get("log", 0), 0)
        self.assertAlmostEqual(times["query"], 15_000, delta=500)
        self.assertAlmostEqual(sum(times.values()), report["groups"][0]["mean_us"], delta=0.01)


class Messages(Model):
    def fails(self, text, *flags, status=1):
        return pythia("model", self.write("input.csv", text), *flags, status=status).stderr

    def test_an_unknown_segment_gets_the_nearest_name(self):
        message = self.fails(log_of(fork_and_join, 5), "--what-if", "cahce:a->b=2x")
        self.assertIn("no segment 'cahce:a->b'; the nearest is 'cache:a->b'", message)

    def test_a_malformed_change_is_wrong_usage(self):
        for change in ("db", "=2x", "db=5ms", "db=-2x", "db=nanx", "db=+5", "db=1e99x"):
            self.assertIn("expected SEGMENT=", self.fails("", "--what-if", change, status=2))

    def test_a_few_requests_give_their_order_and_a_warning(self):
        answer = self.model(log_of(fork_and_join, 3))
        self.assertIn("too few requests", answer["warnings"][0])
        self.assertEqual(len(answer["happens_before"]), 4)

    def test_times_that_are_too_coarse_get_a_warning(self):
        answer = self.model(log_of(lambda rng: [("t", "a", 0), ("t", "b", 0)]))
        self.assertIn("too coarse", answer["warnings"][0])

    def test_a_change_may_have_blanks_and_be_too_small_to_show(self):
        path = self.write("log.csv", log_of(fork_and_join))
        self.assertIn("would stay at", pythia("model", path, "--what-if", "db:a->b = -1us").stdout)

    def test_what_cannot_be_modelled_is_named(self):
        log = log_of(fork_and_join, 5)
        self.assertIn("no task has two events", self.fails(log_of(lambda rng: [("t", "e", 0)], 5)))
        self.assertIn("no request r9 among the 5", self.fails(log, "--trace", "r9"))
        self.assertIn("--since", self.fails(log, "--since", "2030-01-01"))
        self.assertIn("this is an event log", self.fails(log, "--service", "db"))
        self.assertIn("this is an event log", self.fails(log, "--group", "db"))

    def test_too_many_segments_are_cut_with_a_warning(self):
        def serve(rng):
            names = ("".join(chr(ord("g") + int(digit)) for digit in str(i)) for i in range(1100))
            return [(name, 10 * i, 10 * i + 5) for i, name in enumerate(names)]

        answer = self.model(spans_of(serve, 2))
        self.assertIn("the model is cut", " ".join(answer["warnings"]))
        self.assertEqual(len(answer["slack"]), 1101)

    def test_the_text_starts_with_the_answer_and_escapes_names(self):
        path = self.write("log.csv", log_of(fork_and_join).replace(",db,", ",d\x1bb,"))
        self.assertRegex(pythia("model", path).stdout, r"^Requests take .* is d\\x1bb:a->b\.\n")
        self.assertRegex(pythia("model", path, "--what-if", "cache:a->b=0.5x").stdout,
                         r"^If cache:a->b took 0.5 times as long, the mean latency would stay at")


if __name__ == "__main__":
    main()
