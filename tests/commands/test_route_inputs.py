"""Routes that take the same thing read it in the same way."""

import harness
import serving
import trace_files
import workloads


class RouteInputTest(serving.ServerCase):
    def setUp(self):
        super().setUp()
        self.server = self.serve()

    def test_a_switch_is_off_if_it_says_so(self):
        recorded = workloads.record(lambda moment: workloads.Call("GET", 1, service="web"), 5)
        body = trace_files.compact(workloads.as_one_document(recorded))
        self.assertEqual(self.server.api("/file/analyze?html=false&explain=0", body)["traces"], 5)
        for route, name in (("/file/analyze", "html"), ("/query", "explain")):
            refusal = self.server.api(f"{route}?{name}=no", body, status=400)
            self.assertEqual(refusal["error"], f"{name}=no: expected true or false")

    def test_a_nul_does_not_cut_a_query_short(self):
        for route in ("/query", "/live-queries"):
            refusal = self.server.api(route, "From q In query\0 Where q.rows > 5", status=400)
            self.assertEqual(refusal["error"], "the query has a NUL byte")


if __name__ == "__main__":
    harness.main()
