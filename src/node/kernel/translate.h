/* From the eBPF programs' messages to the events of the state machine. */
#pragma once

#include "assemble/kernel/kernel_event.h"
#include "node/kernel/bpf/messages.h"

/* `epoch_ns` is the spans' time at which the kernel's clock was zero. */
struct kernel_event tap_translate(const struct tap_message *message, int64_t epoch_ns);
