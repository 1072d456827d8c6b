"""The real OpenTelemetry SDK for Node delivers through each exporter, and its fault is found."""

import filecmp
import os
import shutil
import subprocess

import harness
import serving
from waiting import GIVE_UP_S

SCRIPTS = harness.ROOT / "examples" / "checkout"
SDK = harness.BUILD / "tests" / "otel"
REQUESTS = 175
SPANS = ["POST /checkout", "authenticate", "load prices", "render"]


def setUpModule():
    """Installs what the lock file pins, into the build folder, unless that is there."""
    lock, installed = SCRIPTS / "package-lock.json", SDK / "installed.json"
    if installed.exists() and filecmp.cmp(lock, installed, shallow=False):
        return
    shutil.copytree(SCRIPTS, SDK, dirs_exist_ok=True)
    subprocess.run(["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"],
                   cwd=SDK, check=True, timeout=500)
    shutil.copy(lock, installed)


def exporters(server):
    http = {"OTEL_EXPORTER_OTLP_ENDPOINT": server.urls["OTLP/HTTP"]}
    return {
        "default": http,
        "json": http | {"OTEL_EXPORTER_OTLP_PROTOCOL": "http/json",
                        "OTEL_EXPORTER_OTLP_COMPRESSION": "gzip"},
        "grpc": {"OTEL_EXPORTER_OTLP_ENDPOINT": server.urls["OTLP/gRPC"],
                 "OTEL_EXPORTER_OTLP_PROTOCOL": "grpc", "OTEL_EXPORTER_OTLP_COMPRESSION": "gzip"},
        "zipkin": {"OTEL_TRACES_EXPORTER": "zipkin",
                   "OTEL_EXPORTER_ZIPKIN_ENDPOINT": server.urls["Zipkin"] + "/api/v2/spans"},
    }


class Exporters(serving.ServerCase):
    def start_service(self, name, settings):
        environment = {"PATH": os.environ["PATH"], "NODE_PATH": str(SDK / "node_modules"),
                       "OTEL_SERVICE_NAME": name, "OTEL_METRICS_EXPORTER": "none",
                       "OTEL_LOGS_EXPORTER": "none", **settings}
        service = subprocess.Popen(["node", SCRIPTS / "service.js", str(REQUESTS)], text=True,
                                   env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.addCleanup(service.kill)
        return service

    def test_each_delivers_and_the_planted_fault_is_found(self):
        server = self.serve("--zipkin", serving.ANY_PORT)
        services = {name: self.start_service(name, settings)
                    for name, settings in exporters(server).items()}
        for name, service in services.items():
            with self.subTest(name):
                traces, complaints = service.communicate(timeout=GIVE_UP_S)
                self.assertEqual((service.returncode, complaints), (0, ""))
                spans = {span["name"]: span for span in server.spans_of(traces.split()[-1])}
                self.assertEqual(sorted(spans), SPANS)
                self.assertIn({"key": "user", "value": {"stringValue": "zoë"}},
                              spans["authenticate"]["attributes"])
                self.assertEqual(spans["POST /checkout"]["events"][0]["name"], "accepted")
        total = len(services) * REQUESTS
        self.assertEqual(server.metrics()["pythia_received_spans_total"], total * len(SPANS))

        def blamed(report):
            return {finding["service"] for finding in report["findings"]
                    if finding["operation"] == "load prices"}

        serving.eventually(lambda: server.api("/report"),
                           lambda report: blamed(report) == set(services))


if __name__ == "__main__":
    harness.main()
