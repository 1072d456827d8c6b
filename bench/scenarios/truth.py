"""What the first finding must say."""

from dataclasses import dataclass, field
from typing import Any

# A shared machine does stall a healthy server now and then, and Pythia may say so.
NOTICEABLE_US = 1000


@dataclass(frozen=True)
class Truth:
    operation: str | None  # None for a healthy server
    wait: str | None
    blocked_by: dict[str, Any] = field(default_factory=dict)
    blocking_trace_prefix: str = ""

    def errors_in(self, report: dict[str, Any]) -> list[str]:
        """Empty if the report is right."""
        if not report["findings"]:
            return [f"no finding, and the verdict is {report['verdict']}"] if self.operation else []
        first = report["findings"][0]
        if not self.operation:
            return ["there is nothing to find"] if first["impact_us"] >= NOTICEABLE_US else []

        blocker = first.get("blocked_by") or {}
        errors = [f"{key} is not {value}"
                  for key, value in [("operation", self.operation), ("wait", self.wait)]
                  if first.get(key) != value]
        errors += [f"blocked_by.{key} is not {value}"
                   for key, value in self.blocked_by.items() if blocker.get(key) != value]
        if not (blocker.get("trace_id") or "").startswith(self.blocking_trace_prefix):
            errors.append(f"blocked_by.trace_id is not {self.blocking_trace_prefix}...")
        return errors
