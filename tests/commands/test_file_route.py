"""A server runs the file commands on a file that it is sent, and on nothing else."""

import gzip
from urllib.parse import urlencode

import harness
import serving
import trace_files
import workloads
from harness import pythia_json
from workloads import Call


def request(moment):
    if moment.index % 10 == 9:
        return Call("GET /cart", moment.about(3), service="web", failed=moment.index == 9)
    return workloads.cache_misses(moment, chance=0.2)


class FileRouteTest(serving.ServerCase):
    def setUp(self):
        super().setUp()
        self.server = self.serve()
        self.body = trace_files.compact(workloads.as_one_document(workloads.record(request, 200)))

    def ask(self, command, status=200, body=None, **parameters):
        path = f"/file/{command}?{urlencode(parameters)}"
        return self.server.api(path, body or self.body, status=status)

    def test_it_answers_as_the_commands_do_and_keeps_nothing(self):
        path = self.write("traces.json", self.body)
        self.assertEqual(self.ask("analyze", body=gzip.compress(self.body)),
                         pythia_json("analyze", path))
        self.assertEqual(self.ask("compare", auto_split="true"),
                         pythia_json("compare", "--auto-split", path))
        self.assertEqual(self.server.api("/traces")["traces"], [])

    def test_a_group_is_chosen_by_its_name_in_the_report(self):
        for name, count in (("web GET /cart", 19), ("web GET /cart (failed)", 1)):
            groups = self.ask("analyze", group=name)["groups"]
            self.assertEqual([(each["name"], each["count"]) for each in groups], [(name, count)])
        self.assertIn("not of that --group", str(self.ask("analyze", group="none")["warnings"]))

    def test_parameters_name_no_file_and_no_other_flag(self):
        query = self.write("query", "From q In query Select COUNT")
        cases = [
            ("run", {}, "run is not among the commands"),
            ("analyze", {"output": self.scratch / "out"}, "takes no parameter output"),
            ("query", {"text": f"@{query}"}, "^query:1:2"),
            ("query", {"text": "--version"}, "^query:1:2"),
            ("model", {"by": "host"}, "^model does not take --by$"),
        ]
        for command, parameters, message in cases:
            with self.subTest(message):
                self.assertRegex(self.ask(command, 400, **parameters)["error"], message)

    def test_it_needs_the_control_right_and_the_page_can_tell(self):
        reader = (self.server.data / "token.read").read_text()
        self.assertEqual(self.server.call("/api/v1/file/analyze", b"{}", token=reader).status, 403)
        self.assertFalse(self.server.call("/api/v1/about", token=reader).json["can_control"])
        self.assertTrue(self.server.api("/about")["can_control"])


if __name__ == "__main__":
    harness.main()
