/* The functions that have become points, and the probes that record them.
 *
 * A program has too many call sites to list them all, so a function becomes a point when a sample,
 * its caller's code or the engineer leads to it. Its probes are the call sites by which it was
 * reached, or its entry. They hold for all processes of a service. */
#pragma once

#include "binary/source.h"
#include "inject/patches.h"
#include "node/collector.h"

#define PROBED_NONE UINT32_MAX

typedef VEC(uint32_t) index_list;

struct probe {
	enum wire_slot_kind kind;
	struct module *module;
	struct window window;
	uint64_t call_address; /* of a call site */
	uint32_t named_by;     /* the function whose name its spans get */
	bool is_indirect;      /* its spans are renamed after whatever it calls */
	struct wire_probe wanted;
};

struct probed_function {
	const struct symbol *service, *name;
	struct module *module;           /* NULL if it is known only by its name */
	const struct function *function; /* the same */
	bool is_library;                 /* a leaf in the C library or the like */
	uint32_t point;
	struct signature signature;
	uint8_t hidden_values; /* a bit for each enum wire_value; those have no name */
	uint32_t variables[WIRE_VALUE_RESULT + 1]; /* points, or PROBED_NONE */
	index_list probes;
	VEC(uint64_t) sampled_at; /* where in its own code samples have found threads */
	struct sampled_call {
		struct module *module; /* NULL until a sample has shown a call of it */
		uint64_t address;
		bool has_rivals; /* samples have shown others too */
	} called_at;
	uint8_t pointer_values; /* a bit for each guessed value that has been an address */

	uint8_t gate; /* as the loop has it */
	uint8_t role, key;
	bool is_pinned, wants_values, is_too_hot, was_too_hot;

	bool is_queried;
	bool was_displaced; /* its advice could not be patched into some process */
	uint16_t advised;   /* as in struct wire_probe */
};

struct probes {
	struct collector *collector;
	VEC(struct probed_function) functions;
	VEC(struct probe) all;
	size_t settled_count; /* of those, which have been checked for overlaps */
	struct map functions_by_name, functions_by_code, functions_by_point, by_place;
	struct map variables_on; /* a set of points */
	uint32_t revision;       /* grows when the patches may have changed */
	uint16_t advised_count;
	bool ran_out; /* of numbers */
};

void probes_free(struct probes *probes);

/* These give indices into `functions`. `function` may be NULL for an import. */
uint32_t probes_find(const struct probes *probes, const struct symbol *service,
                     const struct symbol *name);
uint32_t probes_find_code(const struct probes *probes, const struct symbol *service,
                          const struct function *function);
uint32_t probes_add_function(struct probes *probes, const struct symbol *service,
                             struct module *module, const struct function *function,
                             const struct symbol *name, bool is_pinned);

/* Both return false if there is an obstacle. */
bool probes_add_site(struct probes *probes, uint32_t function, struct module *module,
                     const struct call_site *site);
bool probes_add_entry(struct probes *probes, uint32_t function, struct module *module,
                      const struct function *code);

void probes_switch(struct probes *probes, struct point_switch change); /* of any point */
/* Gives up the probes that the agent has found too hot, but for those that are pinned. */
void probes_cool(struct probes *probes);
/* Writes the gates, as they follow from all changes so far. */
void probes_publish(struct probes *probes);

typedef VEC(struct patch) patch_list;

/* Appends the patches that a process of the service should have. */
void probes_list_patches(const struct probes *probes, const struct symbol *service,
                         const struct target *target, patch_list *out);
/* For a patch of that list that was not placed. */
void probes_note_displaced(struct probes *probes, const struct patch *patch);
