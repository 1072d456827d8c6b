"""Writes small CTF 1.8 traces, laid out as LTTng's are."""

import struct
import uuid

EPOCH_S = 1_700_000_000

METADATA = """/* CTF 1.8 */
typealias integer {{ size = 32; align = 8; signed = false; }} := u32;
typealias integer {{ size = 64; align = 8; signed = false; }} := u64;
typealias integer {{ size = 64; align = 8; signed = true; }} := i64;
trace {{ major = 1; minor = 8; byte_order = le; packet.header := struct {{ u32 magic; }}; }};
env {{ hostname = "{host}"; domain = "{domain}"; tracer_name = "{tracer}";
       kernel_release = "6.1.0"; }};
clock {{ name = monotonic; uuid = "{boot}"; freq = 1000000000; offset_s = {epoch}; }};
typealias integer {{ size = 64; align = 8; map = clock.monotonic.value; }} := time;
stream {{
    packet.context := struct {{ time timestamp_begin; time timestamp_end; u64 content_size;
                                u64 packet_size; u64 events_discarded; u32 cpu_id; }};
    event.header := struct {{ u32 id; time timestamp; }};
    {context}
}};
"""
USER_CONTEXT = "event.context := struct { i64 _vpid; i64 _vtid; string _procname; };"
PACKET_HEAD = struct.Struct("<IQQQQQI")


def encode(values):
    return b"".join(value.encode() + b"\0" if isinstance(value, str) else struct.pack("<q", value)
                    for value in values)


class Trace:
    """Times are in microseconds. Events may be added in any order."""

    def __init__(self, domain, host="alpha"):
        self.domain, self.host = domain, host
        self.classes, self.events = {}, []

    def add(self, time, cpu, event, context=(), **fields):
        self.classes.setdefault(event, fields)
        number = list(self.classes).index(event)
        head = struct.pack("<IQ", number, time * 1000)
        self.events.append((time, cpu, head + encode([*context, *fields.values()])))

    def metadata(self):
        is_kernel = self.domain == "kernel"
        text = METADATA.format(host=self.host, domain=self.domain, epoch=EPOCH_S,
                               tracer="lttng-modules" if is_kernel else "lttng-ust",
                               boot=uuid.uuid5(uuid.NAMESPACE_DNS, self.host),
                               context="" if is_kernel else USER_CONTEXT)
        for number, (event, fields) in enumerate(self.classes.items()):
            members = "".join(f"{'string' if isinstance(value, str) else 'i64'} _{name}; "
                              for name, value in fields.items())
            text += (f'event {{ name = "{event}"; id = {number}; '
                     f"fields := struct {{ {members}}}; }};\n")
        return text

    def stream(self, cpu, packet_us, lost):
        events = sorted((event for event in self.events if event[1] == cpu), key=lambda e: e[0])
        packets, discarded = b"", 0
        for begin in range(0, max(event[0] for event in self.events) + 1, packet_us):
            inside = [event for event in events if begin <= event[0] < begin + packet_us]
            body = b"".join(data for time, _, data in inside if time not in lost)
            discarded += sum(time in lost for time, _, _ in inside)
            bits = 8 * (PACKET_HEAD.size + len(body))
            packets += PACKET_HEAD.pack(0xC1FC1FC1, begin * 1000, (begin + packet_us) * 1000,
                                        bits, bits, discarded, cpu) + body
        return packets

    def write(self, folder, packet_us=100_000, lost=range(0)):
        """The events whose times are in `lost` are counted as discarded."""
        folder.mkdir(parents=True)
        (folder / "metadata").write_text(self.metadata())
        for cpu in {event[1] for event in self.events}:
            (folder / f"channel_{cpu}").write_bytes(self.stream(cpu, packet_us, lost))
        return folder
