/* What one pass over all of a module's code has found. For this folder alone. */
#pragma once

#include "binary/sites.h"
#include "binary/state.h"
#include "binary/x86_64/instruction.h"

/* Of a byte of code. */
enum mark {
	MARK_INSTRUCTION = 1, /* one starts here */
	MARK_ENTERED = 2,     /* control may arrive other than from the instruction before */
	MARK_LOOP_HEAD = 4,   /* its own function jumps here */
};

/* Of a function and all its parts. */
struct facts {
	bool is_undecodable;
	bool has_indirect_jump;
	bool has_cases;       /* a table or a pointer leads into its middle */
	bool computes_labels; /* it takes an address in its middle, and may add to that */
	bool calls_own_middle;
	bool uses_tls_descriptor;
	enum obstacle as_callee; /* what forbids standing between it and its caller */
	size_t first_site, site_count;
};

/* A call, or a jump that may leave its function. */
struct transfer {
	uint64_t address;
	struct instruction instruction;
	const struct function *function; /* NULL in code that belongs to none */
};

struct survey {
	uint8_t *marks;      /* by offset in the file */
	struct facts *facts; /* by function */
	VEC(struct transfer) transfers;
	address_list taken; /* the addresses that instructions compute or hold */

	VEC(struct call_site) sites; /* by whole function, then by address */
	struct map call_by_end;
};

/* survey.c: decodes the code into module->survey, all but the sites. */
void survey_module(struct module *module);
void survey_free(struct survey *survey); /* accepts NULL */

/* The following need module->survey. */
uint8_t survey_marks(const struct module *module, uint64_t address);
void survey_mark(struct module *module, uint64_t address, uint8_t marks);
struct facts *survey_facts(const struct module *module, const struct function *function);
/* The start of the instruction before; 0 at the start of the function. */
uint64_t survey_previous(const struct module *module, const struct function *function,
                         uint64_t address);

/* entrances.c: marks where control may arrive by way of a table, a pointer or an exception. */
void entrances_mark(struct module *module);

/* callees.c: fills in `as_callee`, given the sites; and judges a site's callee by that. */
void callees_judge(struct module *module);
enum obstacle callee_obstacle(struct module *module, const struct call_site *site);

/* windows.c */
struct window window_of_call(struct module *module, const struct function *function,
                             const struct call_site *site);
struct window window_of_entry(struct module *module, const struct function *function);
