"""Event logs are read in all their forms, and become the right segments."""

import gzip
import json
import os
import random
from unittest import mock

import harness
from event_files import EPOCH_US, HEADER, names, row, segments, steps, table, timeline
from harness import pythia, pythia_json

ROWS = [row("a", 0, "web", "in"), row("b", 100, "web", "in"), row("a", 2000, "db", "query"),
        row("a", 5000, "db", "done"), row("b", 4100, "web", "out"), row("a", 7000, "web", "out")]
SEGMENTS = {("web:in->out", 7000): 1, ("web:in->out", 4000): 1, ("db:query->done", 3000): 1}
PATTERN = r"^(?<timestamp>.*) (?<machine>\w+) (?<task>\w+)\[(?<request>\w+)\]: (?<event>.*)"


def json_lines(rows, keys=HEADER):
    return "".join(json.dumps(dict(zip(keys, cells))) + "\n" for cells in rows)


def with_times(spell):
    return [(*cells[:2], spell(cells[2]), *cells[3:]) for cells in ROWS]


class LogTest(harness.TestCase):
    def log(self, rows):
        return self.write("log", table(rows))

    def warnings(self, *arguments):
        return "\n".join(pythia_json("analyze", *arguments)["warnings"])


class Forms(LogTest):
    def test_forms_of_one_log(self):
        usual = ("Trace ID", "host", "ts", "component", "message")
        forms = {
            "csv": table(ROWS),
            "tabs, reversed": table(ROWS[::-1], delimiter="\t"),
            "gzip": gzip.compress(table(ROWS).encode()),
            "usual names": table([cells[:5] for cells in ROWS], usual),
            "other names": table([cells[:5] for cells in ROWS],
                                 ("case_id", "host_id", "logged_at", "task_id", "action")),
            "no machine": table([(cells[0], *cells[2:]) for cells in ROWS],
                                (HEADER[0], *HEADER[2:])),
            "no cell for the item": table([cells[:5] for cells in ROWS]),
            "seconds": table(with_times(lambda us: f"{us // 10**6}.{us % 10**6:06}")),
            "nanoseconds": table(with_times(lambda us: us * 1000)),
            "dates": table(with_times(lambda us: f"2024-02-29T23:59:59.{us % 10**6:06}+01:00")),
            "json lines": json_lines(ROWS),
            "json with seconds": json_lines(with_times(lambda us: us / 1e6), usual),
            "json array": json.dumps([dict(zip(HEADER, cells)) for cells in ROWS], indent=1),
            "nested json": "".join(
                json.dumps({"trace": {"id": request}, "@timestamp": time, "msg": event,
                            "service": {"name": task}}) + "\n"
                for request, _, time, task, event, _ in ROWS),
        }
        for name, content in forms.items():
            with self.subTest(name):
                self.assertEqual(segments(self.write("log", content)), SEGMENTS)

    def test_files_are_merged(self):
        self.write("logs/one", table(ROWS[:3]))
        self.assertEqual(segments(self.scratch / "logs", "-", stdin=json_lines(ROWS[3:]).encode()),
                         SEGMENTS)

    def test_a_request_is_a_tree_of_tasks_and_segments(self):
        report = pythia_json("analyze", self.log(ROWS))
        self.assertEqual((report["traces"], report["spans"]), (2, 8))

    def test_ids_that_spell_one_number_stay_apart(self):
        rows = [row(request, time, "job", event) for request in ("0", "7", "007")
                for time, event in enumerate("ab")]
        self.assertEqual(pythia_json("analyze", self.log(rows))["traces"], 3)

    def test_columns_can_be_named(self):
        path = self.write("log", table(with_times(lambda us: (us - EPOCH_US) / 1000 - 3),
                                       ("job", "box", "at", "who", "what", "part")))
        flags = [f"--column={mapping}" for mapping in
                 ("request=job", "timestamp=at:ms", "task=who", "event=what")]
        self.assertEqual(segments(path, *flags), SEGMENTS)

    def test_an_assumed_unit_is_said(self):
        path = self.log(with_times(lambda us: us - EPOCH_US))
        self.assertEqual(segments(path), SEGMENTS)
        self.assertIn("read in us; set that with --column timestamp=", self.warnings(path))

    def test_a_missing_column_is_named(self):
        for field in "request", "timestamp", "task", "event":
            header = [name.replace(field, "other") for name in HEADER]
            for content in table(ROWS, header), json_lines(ROWS, header):
                with self.subTest(field=field, content=content[0]):
                    done = pythia("analyze", self.write("log", content), status=1)
                    self.assertRegex(done.stderr, f'no column for the {field} among .*"other".*'
                                                  f"--column {field}=HEADER")

    def test_a_table_of_unknown_columns_may_be_a_log(self):
        path = self.write("log", table(ROWS, ("job", "box", "at", "who", "name", "part")))
        self.assertIn("--column request=HEADER", pythia("model", path, status=1).stderr)
        self.assertIn("no column for the timestamp",
                      pythia("model", path, "--column", "request=job", status=1).stderr)

    def test_the_number_of_threads_changes_nothing(self):
        rows = [(*cells[:2], EPOCH_US, *cells[3:]) for cells in steps(6000, "a", "b", "c")]
        rows.sort(key=lambda cells: cells[4])  # so that the ties lie in different chunks
        paths = self.write("1", table(rows[:9000])), self.write("2", table(rows[9000:]))
        for threads in "1", "4":
            with mock.patch.dict(os.environ, PYTHIA_THREADS=threads):
                self.assertEqual(names(*paths), {"job:a->b": 6000, "job:b->c": 6000})


class PlainLogs(LogTest):
    def lines(self, stamp):
        return "".join(f"{stamp.format(f'{time % 10**6:06}')} {machine} {task}[{request}]: {event}"
                       "\r\n" for request, machine, time, task, event, _ in ROWS)

    def test_stamps(self):
        for stamp in ("Mar  5 10:00:00.{}", "Mar 15 10:00:00.{}", "Fri Mar 15 10:00:00.{} 2024",
                      "15/Mar/2024:10:00:00.{} +0100", "2024-03-15 10:00:00,{}", "10:00:00.{}",
                      "I0315 10:00:00.{}", "1700000000.{}", "Fri, 15 Mar 2024 10:00:00.{} GMT",
                      "03-15 10:00:00.{}", "20240315T100000.{}Z",
                      "2024-03-15T10:00:00.{}+01:00[Europe/Paris]"):
            with self.subTest(stamp):
                path = self.write("log", self.lines(stamp))
                self.assertEqual(segments(path, "--log-pattern", PATTERN), SEGMENTS)

    def test_other_lines_are_counted(self):
        path = self.write("log", self.lines("10:00:00.{}") + "\n  at Main.java:7\noops\n")
        self.assertRegex(self.warnings(path, "--log-pattern", PATTERN),
                         r'skipped 2 lines .* line 8, byte \d+: "at Main.java:7"')

    def test_mistakes_are_explained(self):
        path = self.write("log", "hello\n")
        for pattern, status, message in (("(", 2, "missing closing parenthesis"),
                                         ("(?<request>.)(?<ts>.)", 2, "add (?<event>...)"),
                                         (PATTERN, 1, 'line 1, byte 0: "hello"')):
            self.assertIn(message,
                          pythia("analyze", path, "--log-pattern", pattern, status=status).stderr)


class Segments(LogTest):
    def test_loops(self):
        self.assertEqual(names(self.log(steps(1, "go", "try", "fail", "try", "ok"))),
                         {"job:go->try": 1, "job:try->fail": 1, "job:fail->try": 1,
                          "job:try->ok": 1})

    def test_items_and_machines_are_instances_of_their_own(self):
        for key in "item", "machine":
            rows = [row("r", time, "job", event, **{key: value}) for time, event, value in
                    ((0, "in", "x"), (1, "in", "y"), (5, "out", "x"), (9, "out", "y"))]
            self.assertEqual(segments(self.log(rows)),
                             {("job:in->out", 5): 1, ("job:in->out", 8): 1})

    def test_a_task_that_logs_between_items_is_one_thread(self):
        rows = [row("r", time, "job", *event.split()) for time, event in
                enumerate(("open", "in 1", "out 1", "in 2", "out 2", "close"))]
        self.assertEqual(names(self.log(rows)), {"job:open->in": 1, "job:in->out": 2,
                                                 "job:out->in": 1, "job:out->close": 1})

    def test_ties(self):
        rows = steps(300, "z", "y", "x")
        for i in range(0, len(rows), 6):
            rows[i] = (*rows[i][:2], rows[i + 1][2], *rows[i][3:])
        orders = {"as logged": rows, "newest first": rows[::-1],
                  "shuffled": random.Random(1).sample(rows, len(rows))}
        for name, ordered in orders.items():
            with self.subTest(name):
                self.assertEqual(names(self.log(ordered)), {"job:z->y": 300, "job:y->x": 300})

    def test_what_gives_no_segment_is_said(self):
        path = self.log(ROWS + [ROWS[0], row("b", 5, "cache", "hit"), row("", 5, "web", "up")])
        self.assertEqual(segments(path), SEGMENTS)
        for message in ("1 event left out for repeating", '"hit" of cache in request b',
                        "line 10, byte 282: skipped a row that names no request"):
            self.assertIn(message, self.warnings(path))

    def test_values_in_messages_are_blanked(self):
        rows = []
        for i in range(60):
            messages = (f"user {chr(97 + i % 26)}x asks for order {90000 + i}", "phase 1",
                        f"read {i} rows in {i % 7} ms", "phase 2",
                        json.dumps({"log": f"sent to {i:08}-aaaa-bbbb\n", "stream": "stdout"}))
            rows += [row(f"r{i}", time, "job", text) for time, text in enumerate(messages)]
        self.assertEqual(set(names(self.log(rows))), {
            "job:user {} asks for order {}->phase 1", "job:phase 1->read {} rows in {} ms",
            "job:read {} rows in {} ms->phase 2", "job:phase 2->sent to {}"})

    def test_numbered_steps_are_not_values(self):
        self.assertEqual(len(names(self.log(steps(20, *(f"step {i}" for i in range(12)))))), 11)

    def test_the_rarest_events_are_set_aside(self):
        rows = steps(2, "a", "b") + [row("r0", 5, f"task{i}", "up") for i in range(2100)]
        self.assertRegex(self.warnings(self.log(rows)), "2,102 different events.* 102 rows")
        self.assertEqual(names(self.log(rows)), {"job:a->b": 2})


class CorruptTimes(LogTest):
    def corrupted(self, changes):
        rows = steps(500, "a", "b", "c", "d")
        for index, change in changes.items():
            time = rows[index][2] + change if isinstance(change, int) else change
            rows[index] = (*rows[index][:2], time, *rows[index][3:])
        return rows

    def test_they_are_mended(self):
        rows = self.corrupted({1: 10**10, 6: -2500, 8: 3500, 15: -10**9, 17: "n0ise", 23: 10**8,
                               24: -10**8, 28: -10**10, 29: -10**9, 35: ""})
        for name, ordered in {"as logged": rows, "sorted": sorted(rows, key=str)}.items():
            with self.subTest(name):
                path = self.log(ordered)
                self.assertEqual(names(path), {"job:a->b": 500, "job:b->c": 500, "job:c->d": 500})
                self.assertLess(max(end - start for *_, start, end in timeline(path)), 4000)
                self.assertIn("10 events with a corrupt timestamp", self.warnings(path))

    def test_a_missing_time_does_not_spoil_its_own_estimate(self):
        rows = steps(3, "a", "b")
        rows[0] = (*rows[0][:2], "", *rows[0][3:])
        self.assertEqual([round(end - start, -1) for *_, start, end in timeline(self.log(rows))],
                         [1000] * 3)

    def test_a_stall_in_a_sound_log_stays(self):
        self.assertEqual(segments(self.log(self.corrupted({3: 30 * 10**6})))[
            "job:c->d", 30_001_000], 1)

    def test_a_rare_path_stays(self):
        rows = self.corrupted({})
        del rows[1]
        self.assertEqual(names(self.log(rows))["job:a->c"], 1)


if __name__ == "__main__":
    harness.main()
