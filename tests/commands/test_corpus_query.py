"""Queries on real Jaeger traces, against the same sums taken straight from their JSON."""

import json
import subprocess
from collections import Counter

from harness import CORPUS, TestCase, main, pythia_json

HOTROD = CORPUS / "jaeger" / "hotrod" / "db-mutex.json.zst"


def tag(span, key):
    return next((each["value"] for each in span["tags"] if each["key"] == key), None)


def named(trace, name):
    return [span for span in trace["spans"] if span["operationName"] == name]


class CorpusQueries(TestCase):
    @classmethod
    def setUpClass(cls):
        cls.traces = json.loads(subprocess.check_output(["zstd", "-dc", HOTROD]))["data"]

    def check(self, text, expected):
        self.assertTrue(expected)
        self.assertEqual(dict(pythia_json("query", text, HOTROD)["rows"]), expected)

    def test_time_in_the_database_by_the_url_that_caused_it(self):
        expected = Counter()
        for trace in self.traces:
            url = tag(named(trace, "HTTP GET /dispatch")[0], "http.url")
            expected[url] += sum(span["duration"] for span in named(trace, "SQL SELECT"))
        self.check('From q In "SQL SELECT" Join r In First("HTTP GET /dispatch") On r -> q '
                   "GroupBy r.http.url Select r.http.url, SUM(q.duration)", expected)

    def test_calls_by_whether_the_one_before_failed(self):
        expected = Counter()
        for trace in self.traces:
            calls = sorted(named(trace, "GetDriver"), key=lambda span: span["startTime"])
            expected.update(bool(tag(span, "error")) for span in calls[:-1])
        self.check("From b In GetDriver Join a In MostRecent(GetDriver) On a -> b GroupBy a.error",
                   expected)


if __name__ == "__main__":
    main(needs_corpus=True)
