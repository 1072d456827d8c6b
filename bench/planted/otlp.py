"""Writes spans as OTLP JSON lines, each host's by its own clock, and samples by trace id.

Text is put together by hand, at a fraction of the cost of json.dumps(). That is safe because
every string comes from names.py, and none needs escaping.
"""

from collections import defaultdict
from random import Random
from typing import IO

from .model import Decoy, Host, Noise, Service, Span, Value

EPOCH_NS = 1_700_000_000 * 10**9
_TRACES_PER_LINE = 20
_RANDOMNESS = 2**56  # OpenTelemetry samples on the last 56 bits of the trace id


class Sampler:
    def __init__(self, rate: float) -> None:
        self.threshold = round((1 - rate) * _RANDOMNESS)

    def keeps(self, trace_id: int) -> bool:
        return trace_id % _RANDOMNESS >= self.threshold

    def trace_state(self) -> str | None:
        return f"ot=th:{self.threshold:014x}".rstrip("0") if self.threshold else None


def _attribute(name: str, value: Value | float) -> str:
    if isinstance(value, bool):
        typed = f'"boolValue":{"true" if value else "false"}'
    elif isinstance(value, int):
        typed = f'"intValue":"{value}"'
    elif isinstance(value, float):
        typed = f'"doubleValue":{value:.3f}'
    else:
        typed = f'"stringValue":"{value}"'
    return f'{{"key":"{name}","value":{{{typed}}}}}'


class Writer:
    """Batches spans by process, as a collector does. Call flush() after the last trace."""

    def __init__(self, output: IO[str], sampler: Sampler, rng: Random) -> None:
        self.output = output
        self.rng = rng
        state = sampler.trace_state()
        self.state = f'"traceState":"{state}",' if state else ""
        self.batch: dict[tuple[Service, Host], list[str]] = defaultdict(list)
        self.traces = 0
        self.spans = 0

    def write(self, trace_id: int, spans: list[Span]) -> None:
        opening = f'{{"traceId":"{trace_id:032x}",{self.state}'
        for operation, host, span_id, parent, start_us, end_us, failed, planted in spans:
            text = (
                f'{opening}"spanId":"{span_id:016x}",'
                f'"name":"{operation.name}","kind":{int(operation.kind)},'
                f'"startTimeUnixNano":"{EPOCH_NS + int((start_us + host.skew_us) * 1000)}",'
                f'"endTimeUnixNano":"{EPOCH_NS + int((end_us + host.skew_us) * 1000)}"'
            )
            if parent:
                text += f',"parentSpanId":"{parent:016x}"'
            if operation.decoys or planted:
                attributes = [self._decoy(each, end_us - start_us) for each in operation.decoys]
                if planted:
                    attributes.append(_attribute(*planted))
                text += f',"attributes":[{",".join(attributes)}]'
            text += ',"status":{"code":2}}' if failed else "}"
            self.batch[operation.service, host].append(text)
        self.traces += 1
        self.spans += len(spans)
        if self.traces % _TRACES_PER_LINE == 0:
            self.flush()

    def flush(self) -> None:
        resources = [
            f'{{"resource":{{"attributes":[{_attribute("service.name", service.name)},'
            f'{_attribute("host.name", host.name)}]}},'
            f'"scopeSpans":[{{"spans":[{",".join(spans)}]}}]}}'
            for (service, host), spans in self.batch.items()
        ]
        if resources:
            self.output.write(f'{{"resourceSpans":[{",".join(resources)}]}}\n')
        self.batch.clear()

    def _decoy(self, decoy: Decoy, duration_us: float) -> str:
        name, source = decoy
        if isinstance(source, tuple):
            # Squared, so that the first values are the common ones.
            return _attribute(name, source[int(self.rng.random() ** 2 * len(source))])
        if source is Noise.IDENTIFIER:
            return _attribute(name, f"{self.rng.getrandbits(48):012x}")
        if source is Noise.NUMBER:
            return _attribute(name, int(10 ** (1 + 4 * self.rng.random())))
        return _attribute(name, duration_us / 1000)
