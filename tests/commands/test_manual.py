"""The manual page and the completions, as groff and the shells take them."""

import os
import pty
import re
import select
import subprocess

import harness
from harness import pythia
from waiting import GIVE_UP_S

# What is typed, and all that is then offered.
COMPLETIONS = {
    "pythia an": {"analyze", "anomalies"},
    "pythia attach --sp": {"--spread-to"},
    "pythia compare --sp": {"--split"},
    "pythia replay --strategy c": {"cross-layer", "covariance"},
    "pythia analyze --json tra": {"traces.json"},
}


class Manual(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.write("traces.json", "")

    def output_of(self, *command, **options):
        done = subprocess.run(command, cwd=self.scratch, capture_output=True, text=True, **options)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def test_the_page_has_every_flag_and_no_warning(self):
        page = self.output_of("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=200n",
                              input=pythia("manual", "man").stdout)
        for command in ("run", "compare", "serve"):
            for line in re.findall(r"^  --.*", pythia(command, "--help").stdout, re.MULTILINE):
                self.assertIn(" ".join(line.split()), " ".join(page.split()))

    def test_fish(self):
        self.write("completions", pythia("manual", "fish").stdout)
        for typed, offers in COMPLETIONS.items():
            script = f"source completions; complete -C '{typed}'"
            lines = self.output_of("fish", "--no-config", "-c", script).splitlines()
            begun = typed.split()[-1]  # fish goes on to looser matches
            self.assertEqual({line.split("\t")[0] for line in lines if line.startswith(begun)},
                             offers)

    def check_in_terminal(self, shell, setup, keys):
        for typed, offers in COMPLETIONS.items():
            terminal, its_other_end = pty.openpty()
            self.addCleanup(os.close, terminal)
            environment = os.environ | {"TERM": "dumb", "HOME": str(self.scratch)}
            process = subprocess.Popen(shell, cwd=self.scratch, env=environment,
                                       stdin=its_other_end, stdout=its_other_end,
                                       stderr=its_other_end, start_new_session=True)
            os.close(its_other_end)
            self.addCleanup(process.wait)
            self.addCleanup(process.kill)
            os.write(terminal, f"{setup}\n{typed}{keys}".encode())
            shown = b""
            while not all(offer.encode() in shown for offer in offers):
                self.assertTrue(select.select([terminal], [], [], GIVE_UP_S)[0], shown)
                shown += os.read(terminal, 4096)

    def test_bash(self):
        self.write("completions", pythia("manual", "bash").stdout)
        self.check_in_terminal(["bash", "--norc", "-i"], "source ./completions", "\t\t\t")

    def test_zsh(self):
        self.write("functions/_pythia", pythia("manual", "zsh").stdout)
        setup = "fpath=($PWD/functions $fpath); autoload compinit; compinit -u"
        self.check_in_terminal(["zsh", "-f", "-i"], setup, "\t\t")


if __name__ == "__main__":
    harness.main()
