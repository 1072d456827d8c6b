/* What a live plane with these options would touch. To find out, nothing is started, stopped,
 * written to or loaded into the kernel. */
#pragma once

#include "audit/log.h"
#include "checkup/checkup.h"
#include "node/kernel/bpf_trail.h"
#include "node/live_plane.h"
#include "oversight/footprint.h"

#define FOOTPRINT_NONE SIZE_MAX

enum cast_role {
	ROLE_COMMAND, /* to be started; it has no id */
	ROLE_NAMED,
	ROLE_DESCENDANT,
	ROLE_PEER,
};

struct cast_member {
	enum cast_role role;
	struct audit_process process;
	check_list checks;
	bool has_library;
	size_t footprint; /* an index; none if it is refused */
};

struct rehearsal {
	const struct live_plane_options *options;
	struct module_cache *modules;
	VEC(struct cast_member) cast;
	VEC(struct footprint) footprints;
	program_names programs;
	check_list kernel_checks; /* passed if the programs could be loaded */
};

/* Borrows the options. It must be freed either way. */
int rehearse(const struct live_plane_options *options, struct rehearsal *out, struct error *err);
void rehearsal_free(struct rehearsal *rehearsal);

/* The worst for the command or the named processes. */
enum check_outcome rehearsal_verdict(const struct rehearsal *rehearsal);
