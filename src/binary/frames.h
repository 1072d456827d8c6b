/* What .eh_frame says of each stretch of code. It survives stripping. */
#pragma once

#include "binary/file.h"

struct frame {
	uint64_t start, end;
	uint64_t handlers;    /* the address of its exception table; or 0 */
	uint64_t predecessor; /* the start of the one before it in the file; or 0 */
	bool is_called;       /* at its start, the stack is as a call leaves it */
};

typedef VEC(struct frame) frame_list;
typedef VEC(uint64_t) address_list;

void frames_read(const struct elf_file *file, frame_list *out);           /* by address */
const struct frame *frame_at(const frame_list *frames, uint64_t address); /* or NULL */
/* Appends the places where exceptions enter it. False if its table cannot be read. */
bool frame_landing_pads(const struct elf_file *file, const struct frame *frame, address_list *out);
