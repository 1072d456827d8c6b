"""Runs the server of bench/waits with one planted cause and its load, and knows the right answer.

    with staged(build, draw("lock", seed=1)) as stage:
        ...  # attach to stage.pid
        stage.provoke()
        ...  # wait for the report
        assert not stage.truth.errors_in(report)
"""

from .plan import CAUSES, SERVERS, Plan, applies, draw
from .stage import Stage, staged
from .surroundings import Unavailable
from .truth import Truth

__all__ = ["CAUSES", "SERVERS", "Plan", "Stage", "Truth", "Unavailable", "applies", "draw",
           "staged"]
