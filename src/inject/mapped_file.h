/* Opens the very file that a target has mapped, though its name may now mean another, or none. */
#pragma once

#include "inject/target.h"

int mapped_file_open(const struct target *target, const struct mapping *mapping); /* or -1 */
