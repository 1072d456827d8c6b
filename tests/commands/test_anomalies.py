"""`pythia anomalies`, on seeded workloads in which a few requests go wrong."""

import json

import harness
from harness import pythia, pythia_json
from trace_files import HEADER
from workloads import Call, record, rpc


def job(moment, stage_ms=2, finish=("send_output",), kind=None, name="SUBMIT"):
    """About 30 ms, in one of three kinds, with optional steps and the odd preemption."""
    kind = kind or moment.choice(["render", "compile", "simulate"])
    preempted_ms = moment.expovariate(1 / 4) if moment.random() < 0.1 else 0
    steps = [Call("stage", moment.about(stage_ms))]
    steps += [Call(option, moment.about(0.5)) for option in ("unzip", "verify", "cache")
              if moment.random() < 0.3]
    steps += [Call(kind, moment.about(moment.choice([5, 10, 20])), [Call("step", 1)]),
              Call("finish", 1, [Call(call, 2, [Call("write", 1)]) for call in finish])]
    return Call(name, moment.about(2), service="queue", children=[
        Call("parse", moment.about(1) + preempted_ms),
        rpc("worker", "run", moment.about(1), steps),
        Call("account", moment.about(1)),
    ])


def spans_of(document):
    return [part["scopeSpans"][0]["spans"][0] for part in document["resourceSpans"]]


def leave_unfinished(document, *names):
    for span in spans_of(document):
        if span["name"] in names:
            del span["endTimeUnixNano"]


def stalled(moment):
    return job(moment, stage_ms=1500)


def without_output(moment):
    return job(moment, finish=())


def discarding(moment):
    return job(moment, finish=["discard"])


class Anomalies(harness.TestCase):
    def workload(self, special=None, count=100, seed=1, usual=job):
        """A document per request. `special` maps an index to what makes that request."""
        text = record(lambda moment: (special or {}).get(moment.index, usual)(moment), count,
                      seed=seed)
        return [json.loads(line) for line in text.splitlines()]

    def save(self, documents, name="flows.jsonl"):
        return self.write(name, "\n".join(map(json.dumps, documents)))

    def report(self, documents, *flags):
        return pythia_json("anomalies", self.save(documents), *flags)

    def only_finding(self, documents, *flags):
        report = self.report(documents, *flags)
        self.assertEqual((report["verdict"], len(report["findings"])), ("found", 1))
        return report["findings"][0]

    def assert_healthy(self, documents, *flags):
        report = self.report(documents, *flags)
        self.assertEqual((report["verdict"], report["findings"]), ("healthy", []))
        return report

    def ids(self, documents, *indices):
        return [spans_of(documents[index])[0]["traceId"] for index in indices]

    def test_ordinary_variety_is_healthy_and_still_ranked(self):
        for seed in range(8):
            flows = self.assert_healthy(self.workload(seed=seed))["flows"]
            scores = [flow["score"] for flow in flows]
            self.assertEqual(len(scores), 100)
            self.assertEqual(scores, sorted(scores, reverse=True))
            self.assertTrue(0 < scores[0] < 1)

    def test_two_different_bugs_rank_first_and_second(self):
        for seed in range(8):
            documents = self.workload({20: stalled, 70: without_output}, 102, seed)
            report = self.report(documents)
            self.assertCountEqual([flow["trace_id"] for flow in report["flows"][:2]],
                                  self.ids(documents, 20, 70))
            self.assertCountEqual([finding["operation"] for finding in report["findings"]],
                                  ["stage", "finish"])

    def test_a_stall_is_found_by_time(self):
        documents = self.workload({20: stalled})
        finding = self.only_finding(documents)
        self.assertEqual((finding["kind"], finding["profile"], finding["service"]),
                         ("anomaly", "time", "worker"))
        self.assertEqual(finding["stack"], ["SUBMIT", "call worker", "run", "stage"])
        self.assertEqual(finding["examples"], self.ids(documents, 20))
        self.assertAlmostEqual(finding["impact_us"], 1.5e6, delta=0.4e6)
        self.assertGreater(finding["share"], 0.9)
        self.assertIn(finding["compared_with"]["trace_id"], self.ids(documents, *range(100)))

    def test_a_stall_in_asynchronous_work_is_not_blamed_on_who_waits(self):
        def request(moment, work_ms=3):
            work = Call("consume", 1, [Call("work", moment.about(work_ms))], kind="consumer")
            return Call("GET /", 1, [Call("send", 0.1, [work]), Call("wait", work_ms * 1.1)], "web")

        documents = self.workload({5: lambda moment: request(moment, 900)}, usual=request)
        self.assertEqual(self.only_finding(documents)["operation"], "work")

    def test_a_missing_call_is_blamed_on_its_caller(self):
        finding = self.only_finding(self.workload({7: without_output}))
        self.assertEqual((finding["profile"], finding["clue"], finding["operation"]),
                         ("coverage", "missing_call", "finish"))
        self.assertEqual(finding["missing"], {"service": "worker", "operation": "send_output"})

    def test_a_wrong_path_is_blamed_on_its_earliest_and_shortest_call(self):
        def astray(moment):
            request = discarding(moment)
            request.children.append(Call("apologise", 1))
            return request

        finding = self.only_finding(self.workload({7: astray}))
        self.assertEqual(finding["stack"][-2:], ["finish", "discard"])
        self.assertIn("discard ran in place of send_output", finding["summary"])

    def test_a_call_that_only_other_kinds_leave_out_is_missed(self):
        def usual(moment):
            if moment.index % 2:
                return Call("JOB", 1, [Call("check", 1), Call("lint", 1), Call("vet", 1)], "ci")
            return Call("JOB", 1, [Call("build", 2), Call("upload", 1)], "ci")

        special = {8: lambda _: Call("JOB", 1, [Call("build", 2)], "ci")}
        finding = self.only_finding(self.workload(special, usual=usual))
        self.assertEqual(finding["missing"]["operation"], "upload")

    def test_flows_with_one_suspect_merge(self):
        documents = self.workload(dict.fromkeys([3, 40, 90], discarding))
        finding = self.only_finding(documents)
        self.assertEqual(finding["flow_count"], 3)
        self.assertCountEqual(finding["examples"], self.ids(documents, 3, 40, 90))

    def test_known_good_flows_excuse_a_rare_path(self):
        def migration(moment):
            return job(moment, stage_ms=400, kind="migrate")

        documents = self.workload({9: migration})
        self.assertEqual(self.report(documents)["verdict"], "found")
        good = self.save(self.workload({150: migration}, 300, seed=2), "good.jsonl")
        self.assert_healthy(documents, "--good", good)

    def test_one_flow_can_be_compared_with_one_good_flow(self):
        documents = self.workload(count=1, usual=discarding)
        self.assertEqual(self.report(documents)["verdict"], "inconclusive")
        good = self.save(self.workload(count=1), "good.jsonl")
        finding = self.only_finding(documents, "--good", good)
        self.assertEqual(finding["operation"], "discard")
        self.assertTrue(finding["compared_with"]["known_good"])

    def test_a_slow_kind_that_a_sample_would_miss_is_ordinary(self):
        def usual(moment):
            is_bulk = moment.index % 100 == 0
            return Call("GET /", 2, [Call("load", moment.about(500 if is_bulk else 1))], "web")

        self.assert_healthy(self.workload(count=2000, usual=usual))

    def test_types_are_compared_apart(self):
        def usual(moment):
            return job(moment, name="CHECK", finish=()) if moment.index % 2 else job(moment)

        finding = self.only_finding(self.workload({10: without_output}, 200, usual=usual))
        self.assertEqual(finding["group"], "queue SUBMIT")

    def test_a_unique_type_is_kept_below_real_trouble(self):
        documents = self.workload({1: lambda moment: job(moment, name="PURGE"), 2: without_output})
        findings = self.report(documents)["findings"]
        self.assertEqual([(finding["clue"], finding["operation"]) for finding in findings],
                         [("missing_call", "finish"), ("rare_type", "PURGE")])

    def test_hangs_are_named_by_the_innermost_unfinished_function(self):
        documents = self.workload()
        for document in documents[:10]:
            leave_unfinished(document, "SUBMIT", "call worker", "run", "finish")
        finding = self.only_finding(documents)
        self.assertEqual((finding["clue"], finding["operation"], finding["flow_count"]),
                         ("unfinished", "finish", 10))

    def test_a_call_that_never_returns_by_design_hides_no_crash(self):
        documents = self.workload()
        for document in documents:
            leave_unfinished(document, "write")
        self.assert_healthy(documents)
        leave_unfinished(documents[4], "run", "finish")
        self.assertEqual(self.only_finding(documents)["operation"], "finish")

    def test_ignored_calls_are_no_findings(self):
        config = self.write("pythia.yaml", "ignore: ['worker:stage', discard]")
        special = {1: stalled, 2: lambda moment: job(moment, finish=["discard", "send_output"])}
        self.assert_healthy(self.workload(special), "--config", config)

    def test_a_very_deep_chain(self):
        depth = 100_000
        rows = [f"{trace:x},1,,web,walk,1000,2000" for trace in range(2, 40)]
        rows += [f"1,{n + 1:x},{f'{n:x}' if n else ''},web,walk,{1000 + n}," for n in range(depth)]
        report = pythia_json("anomalies", self.write("deep.csv", "\n".join([HEADER, *rows])))
        finding = report["findings"][0]
        self.assertEqual(len(finding["stack"]) + finding["stack_omitted"], depth)

    def test_the_text_gives_cause_evidence_and_next_step(self):
        documents = self.workload({7: without_output})
        text = pythia("anomalies", self.save(documents), "--fail-on-finding", status=3).stdout
        self.assertEqual(text.splitlines()[0], "1. One queue SUBMIT request is unusual because "
                                               "worker's finish did not call send_output.")
        for part in ("seen in 1 of 100", "Compared", "Next", *self.ids(documents, 7)):
            self.assertIn(part, text)

    def test_no_flows_and_bad_known_good_input(self):
        path = self.save(self.workload(count=5))
        report = pythia_json("anomalies", path, "--operation", "absent")
        self.assertEqual((report["verdict"], report["flows"]), ("inconclusive", []))
        done = pythia("anomalies", path, "--good", self.scratch / "absent", status=1)
        self.assertIn("--good", done.stderr)


if __name__ == "__main__":
    harness.main()
