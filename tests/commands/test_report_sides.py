"""What an HTML report says of the two sides of a comparison."""

from harness import TestCase, main, pythia
from pages import answers_in
from trace_files import EPOCH_US, HEADER

CALLS = 60


def recording(call_us):
    lines = [HEADER]
    for trace in range(1, 21):
        start = EPOCH_US + trace * 1_000_000
        lines.append(f"{trace:032x},{1:016x},,web,GET /,{start},{start + CALLS * call_us}")
        lines += [f"{trace:032x},{call + 2:016x},{1:016x},service{call},work,"
                  f"{start + call * call_us},{start + (call + 1) * call_us}"
                  for call in range(CALLS)]
    return "\n".join(lines) + "\n"


class Sides(TestCase):
    def test_folders_are_hidden_and_the_cut_differences_still_add_up(self):
        # A shell's completion ends a folder with a slash.
        folders = [f"{self.write(f'{name}/spans.csv', recording(call_us)).parent}/"
                   for name, call_us in (("main", 100), ("branch", 200))]
        page = pythia("compare", *folders, "--html=-", "--output=/dev/null").stdout
        comparison, = (each["answer"]["comparison"] for each in answers_in(page.encode())
                       if each["route"] == "/compare")

        self.assertEqual([comparison[side]["description"] for side in ("before", "after")],
                         ["main", "branch"])
        changes_us = [each["change_us"] for each in comparison["differences"]]
        self.assertLess(len(changes_us), CALLS)
        self.assertAlmostEqual(comparison["mix_us"] + comparison["rest_us"] + sum(changes_us),
                               comparison["gap_us"], delta=0.1)


if __name__ == "__main__":
    main()
