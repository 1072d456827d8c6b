"""A flag that could have no effect, or would spoil another's, is refused."""

import harness
from harness import pythia


class IdleFlags(harness.TestCase):
    def test_saved_traces_and_the_report_cannot_share_a_file(self):
        file = self.scratch / "both"
        done = pythia("run", "--save", file, "-o", file, "--", "true", status=2)
        self.assertIn("--save and the report would both go to", done.stderr)
        pythia("run", "--dry-run", "--save", "/dev/null", "-o", "/dev/null", "--", "true")

    def test_a_flag_without_a_value_is_for_one_kind_of_input_too(self):
        done = pythia("points", "--no-skew-correction", "--", "true", status=2)
        self.assertIn("--no-skew-correction is for recorded traces", done.stderr)

    def test_model_reads_its_configuration(self):
        missing = self.scratch / "missing.yaml"
        done = pythia("model", "--config", missing, self.write("traces.json", ""), status=1)
        self.assertIn("missing.yaml", done.stderr)


if __name__ == "__main__":
    harness.main()
