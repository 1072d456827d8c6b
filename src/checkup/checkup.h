/* Whether a process can be traced, and if not, what to do instead. A checkup changes nothing. */
#pragma once

#include "base/json_writer.h"
#include "binary/sites.h"
#include "inject/target.h"

enum check_outcome {
	CHECK_PASSED,
	CHECK_LIMITED, /* it can be traced, but not in full */
	CHECK_REFUSED,
};

struct code_figures {
	const struct symbol *module;
	size_t functions, named_functions;
	bool has_debug_information;
	struct site_census sites;
};

struct check {
	const char *subject; /* "ptrace", "symbols"... */
	enum check_outcome outcome;
	char finding[256], advice[384]; /* sentences; they may hold users' bytes */
	struct code_figures code;       /* from checkup_code(); else its module is NULL */
};

typedef VEC(struct check) check_list;

/* All append to the list. */
void checkup_host(check_list *checks);
/* Only what decides whether to go in, or limits what is seen; it takes a few milliseconds. With
 * `has_agent`, the process loaded libpythia by itself and needs no injection. */
void checkup_process(pid_t pid, struct module_cache *cache, bool has_agent, check_list *checks);
/* The same without stopping a thread, and so without reading its seccomp filters. */
void checkup_process_unstopped(pid_t pid, struct module_cache *cache, check_list *checks);
/* For --no-inject, which needs little of a process, and does nothing to it. */
void checkup_from_outside(pid_t pid, check_list *checks);
/* Whether eBPF should be permitted, without loading a program to be sure. */
void checkup_ebpf_untried(check_list *checks);
/* Its names, debug information and call sites, which takes longer: a check for the program,
 * then one for each library that is not the system's. */
void checkup_code(pid_t pid, struct module_cache *cache, check_list *checks);

/* The first check with the worst outcome; NULL if all have passed. */
const struct check *checkup_worst(const check_list *checks);
enum check_outcome checkup_outcome(const check_list *checks); /* the worst */

/* Whether it refuses only what --no-inject does without. */
bool check_leaves_outside(const struct check *check);

const char *check_outcome_name(enum check_outcome outcome);
void check_write_json(struct json_writer *json, const struct check *check); /* its members */
