/* The commands: one table, from which dispatch and help are made. */
#pragma once

#include "cli/options.h"

enum exit_status {
	STATUS_OK,
	STATUS_FAILED,
	STATUS_USAGE,
	STATUS_FINDINGS,
	STATUS_INCONCLUSIVE,
};

/* Flags come in groups, and a command takes whole groups. */
enum flag_group {
	FLAGS_COMMON = 1 << 0,
	FLAGS_INPUT = 1 << 1,
	FLAGS_JSON = 1 << 2,
	FLAGS_DIAGNOSIS = 1 << 3,
	FLAGS_LOOP = 1 << 4,
	FLAGS_LIVE = 1 << 5,
	FLAGS_TRACE = 1 << 6,
	FLAGS_CONVERT = 1 << 7,
	FLAGS_ANOMALIES = 1 << 8,
	FLAGS_COMPARE = 1 << 9,
	FLAGS_MODEL = 1 << 10,
	FLAGS_QUERY = 1 << 11,
	FLAGS_PROCESSES = 1 << 12,  /* of all commands that can trace one */
	FLAGS_LIVE_INPUT = 1 << 13, /* --pid, or a command after --, in place of an input */
	FLAGS_SERVE = 1 << 14,
	FLAGS_NODE = 1 << 15,
	FLAGS_OVERSIGHT = 1 << 16,
	FLAGS_DETACH = 1 << 17,
};

struct command {
	const char *name, *operands, *summary, *example;
	unsigned flag_groups;
	bool operands_end_flags; /* what follows the first operand belongs to another program */
	bool operands_are_pids;
	/* For operands that are no inputs: an error is wrong usage. May be NULL. */
	int (*check_operands)(const struct options *options, struct error *err);
	/* For flags that only this command understands. May be NULL too. */
	int (*check_flags)(const struct options *options, struct error *err);
	/* Returns the exit status; or a negative errno, with the reason in *err. */
	int (*run)(const struct options *options, struct error *err);
};

extern const struct command command_analyze, command_anomalies, command_attach, command_compare,
	command_convert, command_detach, command_doctor, command_manual, command_model,
	command_node, command_path, command_points, command_query, command_replay, command_run,
	command_serve, command_status;

const struct command *command_at(size_t index); /* NULL past the last */
