/* Whether a process's code is of a kind that takes libpythia and probes. */
#pragma once

#include "checkup/check.h"

/* The oldest glibc 2.x that has every symbol which libpythia and its injection use. */
#define GLIBC_MINOR_NEEDED 34

/* True if it passed. The other checks need a target, and so an x86-64 program. */
bool check_architecture(pid_t pid, check_list *checks);
void check_language(const struct target *target, check_list *checks);
void check_linking(const struct target *target, check_list *checks);

bool program_is_static(struct module *program);
const struct module *program_go_module(const struct target *target); /* or NULL */
const struct mapped_module *glibc_of(const struct target *target);   /* or NULL */
/* The x of the newest version GLIBC_2.x that it defines. */
int glibc_minor_version(const struct module *glibc);
