/* The call frame information of a target's modules and its vDSO, each read when first needed. It
 * comes from .eh_frame alone: no debug file is looked for. */
#pragma once

#include <elfutils/libdw.h>

#include "inject/target.h"

/* The rules at an address of the target, to be freed by the caller; or NULL. */
Dwarf_Frame *frame_tables_find(struct target *target, uint64_t address);
void frame_tables_free(struct frame_tables *tables); /* accepts NULL */
