/* The gate through which one request is decoded. What its service has no room for is not interned,
 * but kept among the values of its span. One thread uses it. */
#pragma once

#include "formats/decode/gate.h"
#include "server/receive/quotas.h"

#define ADMISSION_CACHE_COUNT 256

struct admission {
	struct gate gate;
	struct buffer notice; /* for the sender: the first cap that it met, if any */

	struct quotas *quotas;
	struct account *account; /* of the resource in hand */
	struct admitted_name {
		uint64_t key;
		const struct symbol *symbol;
	} cache[ADMISSION_CACHE_COUNT]; /* spares most names the quotas' lock */
	bool has_stand_ins;
	struct attribute service, resource; /* for its spans, if they were refused; else zeroed */
	size_t resource_bytes;
	int64_t repeatable_bytes; /* left for repeating, in each span, what was refused */
	bool is_resource_kept;
	struct buffer text;
	struct arena arena; /* the spans point into it */
};

void admission_init(struct admission *admission, struct quotas *quotas, size_t body_bytes);
void admission_free(struct admission *admission);
