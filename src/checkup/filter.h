/* Runs seccomp filters, which are classic BPF, as the kernel would. */
#pragma once

#include <linux/filter.h>
#include <linux/seccomp.h>

#include "base/vec.h"

struct filter {
	struct sock_filter *code;
	size_t length;
};

typedef VEC(struct filter) filter_list;

/* A SECCOMP_RET_ value. A filter that the kernel would not have accepted kills the process. */
uint32_t filter_run(const struct filter *filter, const struct seccomp_data *call);
/* The strictest of their actions, without its data. */
uint32_t filters_action(const filter_list *filters, const struct seccomp_data *call);
void filters_free(filter_list *filters);
