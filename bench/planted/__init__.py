"""Seeded systems of services with one planted cause of slowness, as OTLP JSON lines.

topology draws a healthy system and traffic its requests; planting chooses a place and a
strength for one of the faults; simulation turns a request into spans, which otlp writes.
"""

from .case import Case, Truth, generate
from .planting import CAUSES, HEALTHY, SLOW_PERIODS

__all__ = ["CAUSES", "HEALTHY", "SLOW_PERIODS", "Case", "Truth", "generate"]
