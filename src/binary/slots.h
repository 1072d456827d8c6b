/* The words of a module's GOT, which the loader fills in. */
#pragma once

#include "binary/state.h"

const struct symbol *slot_import(struct module *module, uint64_t address); /* or NULL */
bool slot_is_tls_descriptor(struct module *module, uint64_t address);
