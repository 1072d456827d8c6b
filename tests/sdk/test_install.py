"""An installed SDK builds the manual's example outside the tree, as C and as C++."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = Path(os.environ.get("PYTHIA_BUILD", ROOT / "build"))
STRICT = ["-O2", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]
TRACEPARENT = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"


def run(*command, **environment):
    done = subprocess.run(
        list(map(str, command)), env=os.environ | environment, capture_output=True, text=True
    )
    if done.returncode:
        raise AssertionError(f"{command} exited {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


class InstalledSdk(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.project = Path(scratch.name) / "project"
        shutil.copytree(HERE / "outside", self.project)
        example = re.search(r"```c\n(.*?)```", (ROOT / "docs/sdk.md").read_text(), re.S)[1]
        (self.project / "example.c").write_text(example)
        (self.project / "example.cpp").write_text(example)

        # Moved after installing, as a package would be.
        staged, self.prefix = Path(scratch.name) / "staged", Path(scratch.name) / "prefix"
        run("cmake", "--install", BUILD, "--component", "sdk", "--prefix", staged)
        staged.rename(self.prefix)
        self.library = next(self.prefix.rglob("libpythia.so"))

    def check_example(self, program):
        output = run(program, TRACEPARENT, LD_LIBRARY_PATH=str(self.library.parent))
        self.assertEqual(output, f"traceparent: {TRACEPARENT}\n")

    def test_pkg_config(self):
        search_path = str(self.library.parent / "pkgconfig")
        flags = run("pkg-config", "--cflags", "--libs", "pythia", PKG_CONFIG_PATH=search_path)
        flags = shlex.split(flags) + shlex.split(os.environ.get("LDFLAGS", ""))
        for compiler, standard, source in [
            (os.environ.get("CC", "cc"), "-std=c11", "example.c"),
            (os.environ.get("CXX", "c++"), "-std=c++11", "example.cpp"),
        ]:
            with self.subTest(source):
                program = self.project / "example"
                run(compiler, standard, *STRICT, self.project / source, "-o", program, *flags)
                self.check_example(program)

    def test_cmake(self):
        build = self.project / "build"
        run("cmake", "-S", self.project, "-B", build, f"-DCMAKE_PREFIX_PATH={self.prefix}")
        run("cmake", "--build", build)
        self.check_example(build / "from_c")
        self.check_example(build / "from_cxx")

    def test_the_library_needs_only_libc(self):
        needed = re.findall(r"NEEDED\s+(\w+)", run("objdump", "-p", self.library))
        self.assertEqual(set(needed) - {"libasan", "libubsan", "ld"}, {"libc"})


if __name__ == "__main__":
    unittest.main()
