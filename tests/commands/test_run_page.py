"""--ui of `run` and `attach`, and the page's flags, as far as they need no browser."""

import os
import pty
import re
import signal
import socket
import subprocess

import harness
from harness import BUILD, pythia
from live import UNLIMITED, LiveCase
from pages import ADDRESS, client_of
from processes import maps_of
from waiting import eventually

SHOP = BUILD / "tests" / "commands" / "shop"
FOUND = r"shop's query.* the finding"
COUNTING = "From r In render Select COUNT"


def operations(report):
    return [finding["operation"] for finding in report["findings"]]


class Refusals(harness.TestCase):
    def refused(self, *flags, status):
        started = self.scratch / "started"
        complaint = pythia("run", *flags, "--", "touch", started, status=status).stderr
        self.assertFalse(started.exists())
        return complaint

    def test_all_is_checked_before_the_program_starts(self):
        page = self.scratch / "page.html"
        self.assertIn("cannot write", self.refused("--html", page / "in.html", status=1))
        self.assertIn("both go to", self.refused("--html", page, "--save", page, status=2))
        self.assertIn("is for --ui", self.refused("--listen", "127.0.0.1:0", status=2))
        self.assertIn("'nowhere'", self.refused("--ui", "--listen", "nowhere", status=2))
        with socket.create_server(("127.0.0.1", 0)) as taken:
            address = f"127.0.0.1:{taken.getsockname()[1]}"
            self.assertIn("in use", self.refused("--ui", "--listen", address, status=1))


class Ui(LiveCase):
    def test_it_serves_the_loop_and_its_traces_and_leaves_nothing_behind(self):
        folder = self.scratch / "tmp"
        folder.mkdir()
        self.start("--ui", "--query", COUNTING, *UNLIMITED, "--", SHOP, self.write("fault", ""),
                   launcher=["env", f"TMPDIR={folder}"])
        client = client_of(self.wait_for(ADDRESS))
        self.assertEqual([each.stat().st_mode & 0o777 for each in folder.iterdir()], [0o700])
        self.assertEqual(client.api("/about")["command"], "run")
        self.assertEqual(client.call("/api/v1/report").status, 401)
        self.assertEqual(client.call("/", headers={"Host": "shop.example"}).status, 403)
        self.assertEqual(client.call("/", headers={"Origin": "http://shop.example"}).status, 403)

        self.wait_for(FOUND)
        report = eventually(lambda: client.api("/report"), lambda r: "query" in operations(r))
        example = report["findings"][0]["examples"][0]
        self.assertIn("query", [s["name"] for s in eventually(lambda: client.spans_of(example))])
        [tree] = client.api("/lineage")["instrumentation"]["search_space"]
        names = [context["name"] for context in tree["contexts"]]
        self.assertEqual(names[tree["contexts"][names.index("query")]["parent"]], "load")

        query = client.api("/live-queries", "From q In load Select COUNT")["id"]
        eventually(lambda: client.api(f"/live-queries/{query}")["rows"], lambda r: r and r[0][0])

        client.api("/expectations", "ignore: [query]", "PUT", status=204)
        self.wait_for("the configuration has changed")
        eventually(lambda: client.api("/report"), lambda r: r["verdict"] == "healthy")

        client.api("/points?service=shop&name=render&choice=on", method="PUT", status=204)

        def latest_spans():
            [latest] = client.api("/traces?limit=1")["traces"]
            return [span["name"] for span in client.spans_of(latest["trace_id"])]

        eventually(latest_spans, lambda spans: "render" in spans)
        client.api("/points?service=shop&name=render&choice=off", method="PUT", status=204)
        eventually(latest_spans, lambda spans: "render" not in spans)

        report = self.interrupt()
        self.assertNotIn("query", operations(report))
        [counted] = report["queries"]
        self.assertGreater(counted["rows"][0][0], 20)
        self.assertEqual(list(folder.iterdir()), [])

    def test_the_program_inherits_nothing_of_the_server(self):
        script = 'grep -E "^Sig(Blk|Ign)" /proc/self/status; ls /proc/self/fd | wc -l'
        plain, served = (
            pythia("run", *flags, "-o", os.devnull, "--", "sh", "-c", script).stdout
            for flags in ([], ["--ui"])
        )
        self.assertIn("SigBlk", plain)
        self.assertEqual(served, plain)

    def test_attach_serves_it_too(self):
        shop = subprocess.Popen([SHOP, self.scratch / "no fault"])
        self.addCleanup(shop.wait)
        self.addCleanup(shop.kill)
        eventually(lambda: "libpythia" in maps_of(shop.pid))
        self.attach("--ui", shop.pid)
        client = client_of(self.wait_for(ADDRESS))
        self.assertEqual(client.api("/about")["subject"], f"pid {shop.pid}")
        eventually(lambda: client.api("/report")["traces"])
        self.interrupt()
        self.assertIsNone(shop.poll())

    def test_at_a_terminal_the_page_outlasts_the_run(self):
        ours, theirs = pty.openpty()
        words = [harness.PYTHIA, "run", "--ui", "--", SHOP, self.scratch / "no fault", "30"]
        process = subprocess.Popen(words, stdout=theirs, stderr=theirs)
        os.close(theirs)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        with open(ours) as terminal:
            said = ""
            while "stays up until Ctrl-C" not in said:
                said += terminal.readline()
            self.assertIn("GET /checkout", said)
            client = client_of(re.search(ADDRESS, said))
            eventually(lambda: client.api("/report"), lambda report: report["traces"] == 30)
            route = "/points?service=shop&name=render&choice=on"
            self.assertIn("ended", client.api(route, method="PUT", status=400)["error"])
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(), 0)


if __name__ == "__main__":
    harness.main()
