"""Seeded systems of tasks whose causal model is known, as event logs.

system draws the tasks and what they wait for, and truth states that as relations between
segments; simulation times a request; case reads the times off skewed clocks, and output writes
the rows.
"""

from .case import Case, generate
from .simulation import Change
from .system import Shape
from .truth import Truth

__all__ = ["Case", "Change", "Shape", "Truth", "generate"]
