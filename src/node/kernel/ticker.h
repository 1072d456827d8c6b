/* A timer on each processor, which runs an eBPF program in whatever thread it interrupts. It is
 * set on no process, and an idle processor runs nothing. */
#pragma once

#include <stdint.h>

struct bpf_program;

/* NULL with errno set; to ENODEV if that processor is offline. */
struct bpf_link *ticker_attach(const struct bpf_program *program, int processor, int64_t tick_ns);
