"""A search sees only the points that it has on, and the rest must not be taken for absent."""

import harness
from harness import pythia_json
from workloads import Call, record


def two_causes(moment):
    missed = moment.random() < 0.4
    calls = [Call("query", moment.about(100 if missed else 1), attributes={"miss": missed})]
    if moment.index % 100 == 99:
        calls.append(Call("rotate", moment.about(90)))
    return Call("GET /", moment.about(1), calls, "web")


class Searched(harness.TestCase):
    def test_a_rare_second_cause_is_found_though_the_first_fills_the_surveys(self):
        findings = pythia_json("replay", "-", stdin=record(two_causes, count=1500))["findings"]
        self.assertEqual([finding["operation"] for finding in findings], ["query", "rotate"])

    def test_analyze_says_that_what_a_search_saved_is_uneven(self):
        def warnings(**marks):
            traces = record(lambda moment: Call("GET /", 1, [
                Call("query", moment.about(100 if moment.index % 4 else 1), attributes=marks)]))
            return " ".join(pythia_json("analyze", "-", stdin=traces)["warnings"])

        self.assertIn("400 requests were recorded while a search",
                      warnings(**{"pythia.searched": True}))
        self.assertNotIn("search", warnings())


if __name__ == "__main__":
    harness.main()
