/* Which requests a sampled point records. It follows from the trace id alone, so every process and
 * the node agree with nothing on the wire, and a rarer sample is a subset of a denser one. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define WIRE_SAMPLE_DEPTH_MAX 16

struct wire_trace {
	uint64_t high, low; /* both zero outside a request */
};

/* A bijection that spreads each bit over all: the finaliser of SplitMix64. */
static inline uint64_t wire_mix(uint64_t bits)
{
	bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
	return bits ^ (bits >> 31);
}

/* Ids from other tracers may be counters or times, so they are not used as they are. */
static inline uint64_t wire_trace_hash(struct wire_trace trace)
{
	return wire_mix(trace.low + trace.high * 0x9e3779b97f4a7c15);
}

/* At least k for one trace in 2^k. */
static inline uint8_t wire_sample_depth(struct wire_trace trace)
{
	uint64_t stop = UINT64_C(1) << (63 - WIRE_SAMPLE_DEPTH_MAX);
	return __builtin_clzll(wire_trace_hash(trace) | stop);
}

/* A gate is a point's switch: 0 for off, else one more than its sample shift. */
static inline uint8_t wire_gate(bool on, uint8_t sample_shift)
{
	return on ? sample_shift + 1 : 0;
}

/* Added to the gate of a service's point that a query names. */
#define WIRE_GATE_ADVISED 0x80

static inline bool wire_gate_admits(uint8_t gate, uint8_t sample_depth)
{
	return (uint8_t)(gate - 1) <= sample_depth;
}
