/* The store that needs no server: blocks of columns in an SQLite file in one folder. */
#pragma once

#include "store/store.h"

int embedded_open(const char *folder, struct store **out, struct error *err);
