/* The registers of a stopped thread, and the calling conventions. */
#pragma once

#include <sys/user.h>

#include "inject/proc.h"

#define RED_ZONE_BYTES 128
#define CALL_ARGUMENTS_MAX 6

/* As DWARF numbers them. */
enum dwarf_register {
	DWARF_FRAME_POINTER = 6,
	DWARF_STACK_POINTER = 7,
	DWARF_PC = 16,
	DWARF_REGISTER_COUNT,
};

struct registers {
	struct user_regs_struct user;
};

/* The x87, vector and other state, in XSAVE's standard layout. Released with free(bytes). */
struct extended_state {
	uint8_t *bytes;
	size_t size;
};

int registers_read(pid_t tid, struct registers *out);
int registers_write(pid_t tid, const struct registers *registers);
int extended_state_read(pid_t tid, struct extended_state *out);
int extended_state_write(pid_t tid, const struct extended_state *state);

uint64_t registers_pc(const struct registers *registers);
uint64_t registers_sp(const struct registers *registers);
uint64_t registers_thread_pointer(const struct registers *registers);
void registers_for_dwarf(const struct registers *registers, uint64_t out[DWARF_REGISTER_COUNT]);

/* Has the thread go on there, with no system call to restart. */
void registers_jump(struct registers *registers, uint64_t pc, uint64_t sp);
void registers_set_arguments(struct registers *registers,
                             const uint64_t arguments[CALL_ARGUMENTS_MAX]);

/* The system call that the thread is entering or leaving; its number is -1 if there is none. */
struct system_call registers_system_call(const struct registers *registers);
long registers_result(const struct registers *registers); /* -ENOSYS while it is entering */
/* At the entry of a system call: makes another instead, which returns to `call->pc`. */
void registers_replace_system_call(struct registers *registers, const struct system_call *call);
