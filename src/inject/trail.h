/* What the audit log is told of a target. The code that stops it or writes to it calls in here, so
 * no caller further up can forget to. Without a log, all of this does nothing. */
#pragma once

#include "audit/log.h"
#include "inject/site.h"

struct audit_process trail_identify(pid_t pid);
/* Of one whose program is no more: "exec" if the process lives on, else "exit". */
const char *trail_fate(const struct audit_process *process);

struct trail *trail_new(pid_t pid); /* NULL without a log */
void trail_free(struct trail *trail);
/* As audit_begin(), about the target. */
struct json_writer *trail_begin(struct audit_entry *entry, const char *event,
                                const struct target *target);

/* For while threads are stopped: these only take notes, which trail_end_pause() writes. */
void trail_note_stop(const struct target *target, int64_t duration_ns);
void trail_note_write(const struct target *target, const struct wire_slot *slot,
                      const uint8_t *before, const uint8_t *after);
void trail_end_pause(const struct target *target, const char *purpose);

/* For every slot, before any is edited. It logs the patches that came or went without us. */
void trail_see_slot(const struct target *target, const struct wire_slot *slot, bool is_in_place);
/* Accounts for every patch that was not restored, and ends the trail. If the program is no more,
 * that is the reason. */
void trail_leave(struct target *target, const char *reason);

/* Both log only what they have not logged before. */
void trail_add_mapping(const struct target *target, const char *kind, uint64_t address,
                       uint64_t size);
void trail_see_memory(const struct target *target); /* the library, and all that it has mapped */
