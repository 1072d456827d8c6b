/* A job that sorts the bytes of its input, with map tasks that run side by side. */
#pragma once

#include "rpc.h"

_Noreturn void mapreduce_run_node_manager(int listener);
uint64_t mapreduce_sort(struct connections *connections,
                        struct range input); /* returns the bytes */
