/* The audit log: a line of JSON for each thing that Pythia does to a process or to the kernel.
 * There is one for the whole program. Any thread may add to it between opening and closing, but not
 * while it holds a process stopped: a write can take long. docs/audit.md lists the events. */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/json_writer.h"
#include "base/symbol.h"

/* An id alone may be used again; with its start, it is one process. */
struct audit_process {
	pid_t pid;
	uint64_t start_ticks; /* as in /proc/PID/stat; 0 if it had ended, and the rest is unknown */
	uid_t uid;
	const struct symbol *name, *executable; /* either may be NULL */
};

struct audit_entry {
	struct buffer line;
	struct json_writer json;
};

/* Appends to the file, makes it private, and writes the first line. Borrows all three. */
int audit_open(const char *path, const char *command, const char *version, struct error *err);
/* Writes the last line. Fails if any write did. Without a log, it does nothing. */
int audit_close(int exit_status, struct error *err);

bool audit_is_on(void);
/* Fails once a line could not be written. From then on lines go to standard error, and nothing may
 * be done to a process but to restore it. */
int audit_check(struct error *err);
bool audit_has_failed(void);

/* Starts a line, to which the caller adds members; NULL without a log. `process` may be NULL. */
struct json_writer *audit_begin(struct audit_entry *entry, const char *event,
                                const struct audit_process *process);
/* The same, for what happened a moment ago. */
struct json_writer *audit_begin_at(struct audit_entry *entry, const char *event,
                                   const struct audit_process *process, int64_t time_ns);
void audit_end(struct audit_entry *entry); /* writes it, unbuffered */

void audit_write_address(struct json_writer *json, const char *key, uint64_t address);
void audit_write_bytes(struct json_writer *json, const char *key, const void *bytes, size_t size);
void audit_write_symbol(struct json_writer *json, const char *key, const struct symbol *symbol);
