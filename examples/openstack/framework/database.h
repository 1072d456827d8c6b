/* The database client that every service uses. */
#pragma once

void database_read(const char *table, unsigned rows);
void database_write(const char *table);
