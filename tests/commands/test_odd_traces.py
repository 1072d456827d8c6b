"""Sound files of odd traces, whose trees, ids or times are not as they should be."""

from dataclasses import replace

import harness
import trace_files as files
from harness import pythia_json
from trace_files import FORMATS, ReaderCase, Span, compact, table

SERVER, CLIENT, CONSUMER = 2, 3, 5


class PathCase(ReaderCase):
    def paths(self, content, *flags, warning=None):
        """Checks the warnings, that segments add up, and that `analyze` copes as well."""
        source = self.source(content)
        answer = pythia_json("path", source, *flags)
        self.assertRegex("\n".join(answer["warnings"]), warning or r"\A\Z")
        for path in answer["paths"]:
            self.assertEqual(sum(part["duration_us"] for part in path["segments"]),
                             path["duration_us"])
        self.report = pythia_json("analyze", source, *flags)
        return answer["paths"]

    def route(self, content, *flags, warning=None):
        path, = self.paths(content, *flags, warning=warning)
        return [(part["operation"], part["duration_us"]) for part in path["segments"]]


ROOT = Span(1, 0, "root", 0, 100)
CHILD = Span(2, 1, "child", 20, 50)
ROUTE = [("root", 20), ("child", 30), ("root", 50)]


class OddTrees(PathCase):
    def test_a_reference_into_another_trace_is_no_parent(self):
        document = files.jaeger([ROOT, CHILD])
        document["data"][0]["spans"][0]["references"] = [
            {"refType": "FOLLOWS_FROM", "traceID": "ff", "spanID": CHILD.ids[1]}]
        self.assertEqual(self.route(document), ROUTE)

    def test_a_link_to_a_descendant_is_no_parent(self):
        link = {"traceId": CHILD.ids[0], "spanId": CHILD.ids[1]}
        document = files.otlp([ROOT, CHILD], lambda span: files.otlp_span(span) | {"links": [link]})
        self.assertEqual(self.route(document), ROUTE)

    def test_a_sibling_that_ran_beside_a_later_one_is_not_critical(self):
        content = table([ROOT, CHILD, Span(3, 1, "long", 30, 90)])
        self.assertEqual(self.route(content), [("root", 30), ("long", 60), ("root", 10)])

    def test_children_that_outlive_their_parents_are_clipped(self):
        spans = [Span(1, 0, "a", 1, 30), Span(2, 1, "b", 15, 35), Span(3, 2, "c", 20, 40)]
        self.assertEqual(self.route(table(spans)), [("a", 14), ("b", 5), ("c", 10)])

    def test_any_span_can_be_the_root(self):
        content = table([ROOT, CHILD, replace(ROOT, trace=2)])
        self.assertEqual(self.route(content, "--operation=child", warning="1 trace left out"),
                         [("child", 30)])

    def test_orphans_are_shown(self):
        path, = self.paths(table([replace(ROOT, parent=8), CHILD, Span(3, 9, "lost", 60, 70)]),
                           warning="2 spans: parent missing")
        self.assertEqual((path["duration_us"], path["incomplete"]), (100, True))
        self.assertEqual([orphan["operation"] for orphan in path["orphans"]], ["lost"])

    def test_a_parent_of_zeros_is_none(self):
        content = compact(files.otlp([ROOT, CHILD])).replace(b'""', b'"0000000000000000"')
        self.assertEqual(self.route(content), ROUTE)

    def test_cycles_are_cut(self):
        for parent in ROOT.id, CHILD.id:
            with self.subTest(parent):
                content = table([CHILD, replace(ROOT, parent=parent)])
                self.assertEqual(self.route(content, warning="cycle"), ROUTE)

    def test_a_chain_100_000_deep(self):
        depth = 100_000
        chain = [Span(n, n - 1, "call", n, 2 * depth - n + 1) for n in range(1, depth + 1)]
        self.assertEqual(self.route(table(chain)), [("call", 1)] * (2 * depth - 1))

    def test_a_trace_100_000_wide(self):
        width = 100_000
        children = [Span(n + 2, 1, "tick", n, n + 1) for n in range(width)]
        self.assertEqual(len(self.route(table([replace(ROOT, end=width)] + children))), width)

    def test_late_spans_join_their_trace(self):
        self.write("folder/early", files.protobuf([CHILD]))
        self.write("folder/late", files.protobuf([ROOT]))
        self.assertEqual(self.route(self.scratch / "folder"), ROUTE)


class OddIds(PathCase):
    def test_a_repeat_counts_once_and_the_finished_record_wins(self):
        root, child = files.zipkin([ROOT, CHILD])
        begun = child | {"duration": None}
        for records in [root, child, child], [root, begun, child], [root, child, begun]:
            self.assertEqual(self.route(records, warning="1 span: duplicate of another"), ROUTE)
            self.assertEqual((self.report["traces"], self.report["spans"]), (1, 3))

    def test_different_spans_with_one_id_are_both_kept(self):
        content = table([ROOT, CHILD, replace(CHILD, name="twin", start=60, end=100)])
        self.assertEqual(self.route(content, warning="duplicate id of a different span"),
                         ROUTE[:2] + [("root", 10), ("twin", 40)])

    def test_a_server_that_shares_its_client_s_id_takes_its_children_along(self):
        client, server, work = files.zipkin([ROOT, Span(1, 0, "serve", 10, 90, "db"),
                                             replace(CHILD, service="db")])
        records = [work, server | {"kind": "SERVER", "shared": True}, client | {"kind": "CLIENT"}]
        self.assertEqual(self.route(records), [("root", 10), ("serve", 10), ("child", 30),
                                               ("serve", 40), ("root", 10)])

    def test_leading_zeros_do_not_matter(self):
        root, child = files.zipkin([ROOT, CHILD])
        self.assertEqual(self.route([root, child | {"traceId": "A1", "parentId": "1"}]), ROUTE)

    def test_a_shortened_trace_id_is_noticed(self):
        wide = replace(ROOT, trace=7 << 64 | ROOT.trace)
        paths = self.paths(table([wide, CHILD]), warning="shortening ids")
        self.assertEqual(paths[0]["trace_id"], wide.ids[0])

    def test_ids_in_names_do_not_make_a_group_each(self):
        self.paths(table([replace(ROOT, trace=n, name=f"GET /cart/{n}?session={n:032x}")
                          for n in range(1, 301)]))
        self.assertEqual([group["count"] for group in self.report["groups"]], [300])


class OddTimes(PathCase):
    def test_a_negative_duration_is_zero(self):
        spans = [ROOT, replace(CHILD, end=10)]
        wrapped = compact(files.jaeger(spans)).replace(b":-10,", b":%d," % (2**64 - 10))
        for name, content in [("wrapped", wrapped)] + [(n, w(spans)) for n, w in FORMATS.items()]:
            with self.subTest(name):
                self.assert_reads(content, [ROOT, replace(CHILD, end=20)], warning="negative")

    def test_a_trace_without_times_says_so(self):
        record, = files.zipkin([ROOT])
        self.paths([record | {"timestamp": None}], warning="no start time")
        self.assertEqual(self.report["verdict"], "inconclusive")

    def test_an_absurd_time_is_flagged(self):
        root, child = files.zipkin([ROOT, CHILD])
        self.assertEqual(self.route([root, child | {"timestamp": 1e300}], warning="not a time"),
                         [("root", 100)])

    def late_child(self, kind):
        """Under a client span, on another host whose clock may be a second ahead."""
        late = Span(2, 1, "late", 1_000_020, 1_000_050, "db")
        document = files.otlp([ROOT, late], lambda span: files.otlp_span(span) | {
            "kind": kind if span is late else CLIENT})
        for number, group in enumerate(document["resourceSpans"]):
            group["resource"]["attributes"].append(
                {"key": "host.name", "value": {"stringValue": f"host{number}"}})
        return document

    def test_a_consumer_is_not_dragged_into_its_parent(self):
        self.assertEqual(self.route(self.late_child(CONSUMER)), [("root", 100)])

    def test_skew_correction_shows_and_can_be_turned_off(self):
        source = self.source(self.late_child(SERVER))
        path, = pythia_json("path", source)["paths"]
        shifts = {part["operation"]: part.get("shift_us") for part in path["segments"]}
        self.assertAlmostEqual(shifts["late"], -1_000_000, delta=50)
        self.assertEqual(self.route(source, "--no-skew-correction"), [("root", 100)])


if __name__ == "__main__":
    harness.main()
