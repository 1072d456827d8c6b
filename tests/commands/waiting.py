"""Waiting for a condition. PYTHIA_TEST_PATIENCE_S says when to give up."""

import os
import time

GIVE_UP_S = int(os.environ.get("PYTHIA_TEST_PATIENCE_S", 200))
PAUSE_MIN_S, PAUSE_MAX_S = 0.005, 0.1


def eventually(look, is_right=bool, what="the right answer"):
    """Returns what look() gives, once that is right. Looking can be dear, so it grows rarer."""
    began = time.monotonic()
    while not is_right(seen := look()):
        waited_s = time.monotonic() - began
        assert waited_s < GIVE_UP_S, f"gave up waiting for {what}; the last was {str(seen)[:4000]}"
        time.sleep(min(PAUSE_MIN_S + waited_s / 5, PAUSE_MAX_S))
    return seen


def wait_until(condition, what):
    return eventually(condition, what=what)
