"""The frequent patterns of `pythia compare`, on requests with planted differences."""

import random

import harness
from call_trees import Call, span_table, state
from harness import pythia, pythia_json

ONLY_AFTER, ONLY_BEFORE, RATES = "only_after", "only_before", "different_rates"
BY_SIDE = ("--by", "side")


def ordinary(rng):
    """A request with much that varies, and that has nothing to do with the sides."""
    def call(name, **options):
        return Call(name, rng.uniform(800, 1200), **options)

    query = call("query", service="db", process={"host.name": f"db-{rng.randrange(3)}"})
    calls = [call("auth"), call("load", calls=[query]), call("price"), call("render"), call("log")]
    calls += [call(f"extra_{name}") for name in "abc" if rng.random() < 0.4]
    attributes = {"user.id": rng.randrange(10**9), "region": rng.choice("NESW"),
                  "bytes": rng.randrange(5000)}
    return call("GET /cart", calls=calls, attributes=attributes)


def find(request, name):
    return next(call for call in request.calls if call.name == name)


# Each of these gives a request some trait, or not, and is listed with the words for that trait.
def call_path(request, has_it):
    if has_it:
        steps = [Call("connect"), Call("resend", attributes={"attempt": "second"})]
        find(request, "load").calls.insert(0, Call("retry", 9000, steps))


def sequence(request, has_it):
    if has_it:
        at = request.calls.index(find(request, "price"))
        request.calls[at:at + 2] = reversed(request.calls[at:at + 2])


def wait_state(request, has_it):
    find(request, "auth").calls += [state("runqueue", 3), state("lock" if has_it else "cpu", 900)]


def attribute(request, has_it):
    find(request, "price").attributes["cache"] = "miss" if has_it else "hit"


def process_attribute(request, has_it):
    if has_it:
        find(request, "load").calls[-1].process["zone"] = "far"


def failure(request, has_it):
    find(request, "log").fails = has_it


TRAITS = {
    call_path: "web's load calls retry",
    sequence: "web's GET /cart calls render, then price",
    wait_state: "web's auth waits (lock)",
    attribute: "web's price has cache=miss",
    process_attribute: "db's process has zone=far",
    failure: "web's log fails",
}
RATES_OF = {ONLY_AFTER: (0, 0.4), ONLY_BEFORE: (0.4, 0), RATES: (0.1, 0.6)}


class Patterns(harness.TestCase):
    def table(self, plant, count=400, seed=0):
        """`plant` changes a request, given a random source and whether it is on the after side."""
        rng = random.Random(seed)
        requests = [ordinary(rng) for _ in range(count)]
        for number, request in enumerate(requests):
            request.attributes["side"] = "ab"[number % 2]
            plant(request, rng, number % 2 == 1)
        return self.write("spans.csv", span_table(requests))

    def report(self, plant, **options):
        return pythia_json("compare", self.table(plant, **options), *BY_SIDE)["comparison"]

    def assert_finds(self, plant, expected, **options):
        patterns = self.report(plant, **options)["patterns"]
        self.assertCountEqual([(each["class"], each["text"]) for each in patterns], expected)
        return patterns

    def test_each_kind_of_item_in_each_class(self):
        traits = list(TRAITS)
        for first in range(len(traits)):
            planted = dict(zip(RATES_OF, traits[first:] + traits))

            def plant(request, rng, is_after):
                for category, trait in planted.items():
                    trait(request, rng.random() < RATES_OF[category][is_after])

            with self.subTest(planted=planted):
                self.assert_finds(plant, [(category, TRAITS[trait])
                                          for category, trait in planted.items()], seed=first)

    def test_three_classes_where_the_sides_are_told_apart_perfectly(self):
        def plant(request, rng, is_after):
            call_path(request, is_after)
            if not is_after:
                request.calls.insert(1, Call("from_cache"))
            attribute(request, rng.random() < (0.7 if is_after else 0.2))

        self.assert_finds(plant, [(ONLY_AFTER, TRAITS[call_path]), (RATES, TRAITS[attribute]),
                                  (ONLY_BEFORE, "web's GET /cart calls from_cache")])

    def test_a_change_of_order_is_one_pattern(self):
        self.assert_finds(lambda request, _, is_after: sequence(request, is_after),
                          [(ONLY_AFTER, TRAITS[sequence])])

    def test_three_calls_in_a_row_whose_pairs_both_sides_have(self):
        def plant(request, rng, is_after):
            order = "xabcxb" if is_after and rng.random() < 0.3 else "xabxbc"
            request.calls = [Call("batch", calls=[Call(name) for name in order + "xbcx"])]

        self.assert_finds(plant, [(ONLY_AFTER, "web's batch calls a, then b, then c")])

    def test_supports_time_and_example(self):
        slowed = []

        def plant(request, rng, is_after):
            slowed.append(is_after and rng.random() < 0.5)
            call_path(request, slowed[-1])

        pattern, = self.assert_finds(plant, [(ONLY_AFTER, TRAITS[call_path])])
        self.assertEqual(pattern["before"], {"count": 0, "of": 200})
        self.assertEqual(pattern["after"], {"count": sum(slowed), "of": 200})
        self.assertAlmostEqual(pattern["extra_us"], 11000, delta=400)
        self.assertAlmostEqual(pattern["explained_us"], 11000 * sum(slowed) / 200, delta=200)
        self.assertLess(pattern["p_value"], pattern["q_value"])
        self.assertTrue(slowed[int(pattern["example"], 16) - 1])
        self.assertEqual([caller["operation"] for caller in pattern["items"][0]["callers"]],
                         ["GET /cart", "load"])

    def test_what_goes_with_a_pattern_is_its_companion(self):
        def plant(request, rng, is_after):
            has_it = is_after and rng.random() < 0.5
            call_path(request, has_it)
            attribute(request, has_it)

        pattern, = self.assert_finds(plant, [(ONLY_AFTER, TRAITS[call_path])])
        self.assertEqual([(item["key"], item["value"]) for item in pattern["companions"]],
                         [("cache", "miss")])

    def test_a_number_gets_a_threshold(self):
        def plant(request, rng, is_after):
            is_large = is_after and rng.random() < 0.5
            find(request, "load").attributes["rows"] = rng.randrange(20) + 1000 * is_large

        self.assert_finds(plant, [(ONLY_AFTER, "web's load has rows>=1000")])

    def test_a_threshold_can_set_a_rare_few_apart(self):
        for sign, relation in ((1, ">="), (-1, "<")):
            rare = []

            def plant(request, rng, is_after):
                rare.append(is_after and len(rare) % 100 == 1)
                request.attributes["offset"] = sign * (rng.randrange(200) + 1000 * rare[-1])

            pattern, = self.report(plant, count=3000)["patterns"]
            self.assertEqual((pattern["class"], pattern["items"][0]["relation"]),
                             (ONLY_AFTER, relation))
            self.assertEqual(pattern["after"]["count"], sum(rare))

    def test_a_conjunction_stands_for_its_parts(self):
        for size in (2, 3):
            keys = ["compress", "encrypt", "sign"][:size]

            def plant(request, rng, is_after):
                on = keys if is_after else rng.sample(keys, rng.randrange(size))
                request.attributes |= {key: key in on for key in keys}

            with self.subTest(size=size):
                pattern, = self.report(plant, count=800)["patterns"]
                self.assertEqual(pattern["class"], ONLY_AFTER)
                self.assertCountEqual([(item["key"], item["value"]) for item in pattern["items"]],
                                      [(key, "true") for key in keys])

    def test_either_of_two_causes_is_two_patterns(self):
        def plant(request, rng, is_after):
            cause = rng.choice(["compress", "encrypt"]) if is_after else None
            request.attributes |= {key: key == cause for key in ("compress", "encrypt")}

        self.assert_finds(plant, [(ONLY_AFTER, f"web's GET /cart has {key}=true")
                                  for key in ("compress", "encrypt")])

    def test_random_sides_have_no_patterns(self):
        def plant(request, rng, _):
            for trait in TRAITS:
                trait(request, rng.random() < 0.3)

        for seed in range(10):
            self.assert_finds(plant, [], count=200, seed=seed)

    def test_a_change_of_mix_is_no_pattern(self):
        def plant(request, rng, is_after):
            if rng.random() < (0.8 if is_after else 0.2):
                request.name = "GET /checkout"
                call_path(request, True)
                attribute(request, True)

        self.assert_finds(plant, [])

    def test_a_pattern_of_several_groups_is_listed_once(self):
        def plant(request, rng, is_after):
            request.name = rng.choice(["GET /cart", "GET /checkout"])
            attribute(request, is_after)

        pattern, = self.assert_finds(plant, [(ONLY_AFTER, TRAITS[attribute])])
        self.assertEqual(pattern["other_groups"], 1)

    def test_ids_and_recorded_times_are_no_items(self):
        def plant(request, rng, is_after):
            request.own_us += 20000 * is_after
            request.attributes |= {"elapsed_ms": 20 * is_after, "thread.id": 7 + is_after}
            request.process["process.pid"] = 100 + is_after

        self.assert_finds(plant, [])

    def test_what_was_recorded_only_for_a_while_is_no_pattern(self):
        def plant(request, rng, is_after):
            if rng.random() < (0.9 if is_after else 0.2):
                wait_state(request, True)
                load = find(request, "load")
                probed = Call("probed", calls=load.calls, attributes={"pythia.searched": True})
                load.calls = [probed]

        self.assert_finds(plant, [])

    def test_a_search_that_is_cut_says_so(self):
        def plant(request, rng, _):
            request.attributes |= {f"flag_{n}": rng.random() < 0.5 for n in range(150)}

        table = self.table(plant)
        search = pythia_json("compare", table, *BY_SIDE)["comparison"]["pattern_search"]
        self.assertEqual(search["cut"], ["conjunctions"])
        self.assertIn("cut short", pythia("compare", table, *BY_SIDE).stdout)

    def test_text_escapes_values(self):
        def plant(request, _, is_after):
            request.own_us += 20000 * is_after
            request.attributes["mode"] = "\x1b[2J" if is_after else "plain"

        text = pythia("compare", self.table(plant), *BY_SIDE).stdout
        self.assertRegex(text, r"0% +100% +\+\S+ ms +web's GET /cart has mode=\\x1b\[2J\n")


if __name__ == "__main__":
    harness.main()
