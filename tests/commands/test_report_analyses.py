"""The comparison and the models that an HTML report holds: right, and within their bounds."""

import base64
import json
import random
import zlib

from harness import TestCase, main, pythia, pythia_json
from pages import answers_in
from trace_files import EPOCH_US, HEADER

ROUTES = ("/compare", "/anomalies", "/model")


def recording(count, calls_of):
    """`calls_of` gives the (name, duration) of the calls that a request makes in turn."""
    rng = random.Random(1)
    lines = [HEADER]
    for number in range(count):
        trace = f"{rng.getrandbits(128):032x}"
        start = now = EPOCH_US + number * 1_000_000
        for span, (name, duration) in enumerate(calls_of(number, rng), 2):
            lines.append(f"{trace},{span:016x},{1:016x},web,{name},{now},{now + duration}")
            now += duration
        lines.append(f"{trace},{1:016x},,web,GET /,{start},{now}")
    return "\n".join(lines) + "\n"


def every_other_is_slow(number, rng):
    return [("query", rng.randint(900, 1100) + number % 2 * 20_000), ("render", 500)]


def answers_of(*arguments):
    page = pythia(*arguments, "--html=-", "--output=/dev/null").stdout
    return {each["route"]: each["answer"] for each in answers_in(page.encode())
            if each["route"] in ROUTES}


def encoded_size(answers):
    return len(base64.b64encode(zlib.compress(json.dumps(answers).encode())))


class Analyses(TestCase):
    def test_the_grid_predicts_what_the_flag_does(self):
        path = self.write("spans.csv", recording(200, every_other_is_slow))
        model = answers_of("analyze", path)["/model"]
        self.assertCountEqual(model["calls"], [["web:GET /", "web:query"],
                                               ["web:GET /", "web:render"]])
        self.assertEqual(len(model["what_if_grid"]["predictions"]), 12)
        for held in model["what_if_grid"]["predictions"]:
            change = f"{held['segment']}={held['factor']}x"
            asked = pythia_json("model", path, "--what-if", change)["what_if"]
            self.assertEqual((held["mean_us"], held["p99_us"]), (asked["mean_us"], asked["p99_us"]))

    def test_a_sample_is_owned_up_to_and_keeps_no_step_with_the_requests(self):
        path = self.write("spans.csv", recording(70_000, every_other_is_slow))
        answers = answers_of("compare", "--auto-split", path)
        self.assertEqual(answers["/compare"]["comparison"]["after"]["count"], 35_000)
        self.assertRegex(answers["/model"]["warnings"][0], r"sample, 33,3\d\d of the 70,000")
        self.assertAlmostEqual(answers["/model"]["latency"]["mean_us"], 11_500, delta=100)
        self.assertLess(encoded_size(answers), 20_000)

    def test_many_long_names_are_cut_to_fit(self):
        rng = random.Random(2)
        names = ["".join(rng.choices("ghijklmnopqrstuvwxyz", k=900)) for _ in range(1500)]

        def calls_of(number, _):
            chosen = names[number // 2 % 50::50]
            return [(name, 100 + number % 2 * 2000) for name in chosen]

        path = self.write("spans.csv", recording(200, calls_of))
        answers = answers_of("analyze", path)
        self.assertLess(encoded_size(answers), 800_000)
        for route in ("/compare", "/model"):
            self.assertIn("lists end after", answers[route]["warnings"][0])
        tree = answers["/compare"]["comparison"]["call_tree"]
        self.assertEqual([call["parent"] for call in tree[:50]], [None] + [0] * 49)


if __name__ == "__main__":
    main()
