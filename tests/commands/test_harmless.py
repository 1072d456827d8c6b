"""Code that probes are known to break gives the same results with every site probed."""

import json
import re
import subprocess

import harness
from harness import pythia
from servers import PROGRAMS, read_traces, stack_of

# For each case, calls that must have been recorded within one another, perhaps with others between.
NESTINGS = {
    "exceptions": "rethrower tail_caller opaque",
    "throw_while_unwinding": "tail_caller opaque",
    "thread_exit": "leave_thread",
    "longjmp": "descend_and_jump opaque",
    "siglongjmp": "raise_and_jump opaque",
    "swapcontext": "opaque",
    "frequent_signals": "halve opaque",
    "alternate_stack": "halve opaque",
    "vfork": "status_of",
    "posix_spawn": "status_of",
    "fork": "split opaque",
    "varargs": "sum_of_pairs",
    "stack_arguments": "shift opaque",
    "long_double": "on_diagonal third_of opaque",
    "recursion": "depth_of " * 50,
    "vectors": "sse_check sse_sum opaque",
    "error_codes": "swap_errno opaque",
    "bad_buffers": "connect_to_self",
    "cancellation": "wait_for_byte",
    "backtrace": "outer_frame inner_frame",
    "dlopen": "opaque",
    "scratch_registers": "pass_through_call change_nothing",
    "nested_function": "add opaque",
}
CALL_SITES = ("--probe-calls-in", "*")
ENTRIES = ("--probe", "*")


def plain(name):
    """Without parameters, and without a suffix such as .constprop.0."""
    return re.match(r"[^(.]*", name)[0]


def nests(names, stack):
    rest = iter(stack)
    return all(name in rest for name in names)


class Hazards(harness.TestCase):
    def record(self, program, probes):
        """Returns the number of cases, and the stacks of all recorded calls."""
        saved = self.scratch / "saved.jsonl"
        command = [program, f"{program}.so"]
        alone = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual(alone.returncode, 0, alone.stderr)
        done = pythia("run", "--json", "--budget", "none", "--request", "case_*", "--save", saved,
                      *probes, "--", *command)
        self.assertIn(alone.stderr, done.stderr)
        self.assertEqual(json.loads(done.stdout)["instrumentation"]["dropped"], 0)
        stacks = {tuple(map(plain, stack_of(span, spans)))
                  for spans in read_traces(saved).values() for span in spans.values()}
        return int(alone.stderr.split()[0]), stacks

    def check(self, *probes):
        programs = sorted(PROGRAMS.glob("hazards-*-O?"))
        if not programs:
            self.skipTest("the hazards are built on x86-64, with gcc or clang")
        for program in programs:
            with self.subTest(program.name):
                count, stacks = self.record(program, probes)
                cases = {stack[0] for stack in stacks}
                self.assertEqual(len(cases), count, cases)
                for case in cases:
                    own = [stack for stack in stacks if stack[0] == case]
                    self.assertEqual([stack for stack in own if "landmark" in stack],
                                     [(case, "landmark")])
                    names = NESTINGS[case.removeprefix("case_")].split()
                    self.assertTrue(any(nests(names, stack) for stack in own), own)

    def test_call_sites(self):
        self.check(*CALL_SITES)

    def test_entries(self):
        self.check(*ENTRIES)

    def test_both(self):
        self.check(*CALL_SITES, *ENTRIES)


class Overlaps(harness.TestCase):
    def test_a_call_within_a_probed_entry_is_recorded_and_so_is_the_next(self):
        saved = self.scratch / "saved.jsonl"
        pythia("run", "--request", "close_books", "--probe-calls-in", "close_books",
               "--probe-calls-in", "sign", "--save", saved, "--", PROGRAMS / "counted")
        [spans] = read_traces(saved).values()
        self.assertCountEqual([tuple(stack_of(span, spans)) for span in spans.values()],
                              [("close_books",), ("close_books", "sign"),
                               ("close_books", "sign", "stamp")])


if __name__ == "__main__":
    harness.main()
