"""The Debian package, unpacked away from the build: it attaches, analyses and serves."""

import re
import subprocess
import tempfile
from pathlib import Path
from unittest import mock

import harness
import servers
import serving
from harness import BUILD, ROOT, pythia_json
from workloads import cache_misses, record


def output_of(*command):
    return subprocess.check_output(list(map(str, command)), text=True)


class Package(servers.RedisCase):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
        [cls.package] = folder.glob("pythia-trace_*.deb")
        output_of("dpkg-deb", "--extract", cls.package, folder / "root")
        cls.prefix = folder / "root" / "usr"
        cls.enterClassContext(mock.patch.object(harness, "PYTHIA", cls.prefix / "bin" / "pythia"))

    def test_it_depends_on_its_libraries_and_has_its_manuals(self):
        depends = output_of("dpkg-deb", "--field", self.package, "Depends")
        self.assertLessEqual({"libc6", "libbpf1", "libbabeltrace2-0", "libsqlite3-0"},
                             set(re.findall(r"[\w.+-]+", depends)))
        for pattern in ("share/man/man1/pythia.1*", "share/bash-completion/completions/pythia",
                        "share/doc/pythia-trace/docs/commands.md", "include/pythia/pythia.h",
                        "lib/systemd/system/pythia-server.service"):
            self.assertTrue(list(self.prefix.glob(pattern)), pattern)

    def test_the_library_exports_only_its_versioned_api(self):
        [library] = self.prefix.rglob("libpythia.so.1")
        exports = output_of("nm", "--dynamic", "--defined-only", "--just-symbols", library).split()
        listed = re.findall(r"pythia_\w+", (ROOT / "src/runtime/libpythia.map").read_text())
        self.assertEqual(set(exports), {"PYTHIA_1", *(f"{name}@@PYTHIA_1" for name in listed)})

    def test_it_attaches_with_its_own_library(self):
        server = self.serve_redis()
        saved = self.scratch / "saved.jsonl"
        self.load(lambda: servers.connect(self.port),
                  lambda connection, _: servers.redis(connection, "get", "absent"),
                  pause_s=0.001)
        self.attach(server.pid, "--probe", "getCommand", "--save", saved)
        servers.wait_until(lambda: "getCommand" in saved.read_text(), "a probed call")
        self.interrupt()

    def test_it_analyses_and_serves(self):
        self.assertTrue(pythia_json("analyze", "-", stdin=record(cache_misses))["findings"])
        server = serving.ServerCase.serve(self)
        self.assertIn(b"<title>Pythia", server.call("/").body)


if __name__ == "__main__":
    harness.main()
