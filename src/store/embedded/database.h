/* One SQLite file, shared by threads: reads run side by side, each on a snapshot, and writes queue
 * up and share commits. Errors name the file. */
#pragma once

#include "store/embedded/sql.h"

struct database;

/* Returns 0 or a negative errno. */
typedef int database_job(sqlite3 *connection, void *context, struct error *err);

struct database_format {
	int version;
	database_job *create; /* makes the tables of a new file */
};

int database_open(const char *folder, struct database_format format, struct database **out,
                  struct error *err);
void database_close(struct database *database); /* accepts NULL */

int database_read(struct database *database, database_job *job, void *context, struct error *err);
/* All of the job is on disk when this returns 0. It may run on another caller's thread, and a
 * second time after having been rolled back. */
int database_write(struct database *database, database_job *job, void *context, struct error *err);

/* Moves the log into the file and empties it, unless readers are in the way for too long. */
int database_checkpoint(struct database *database, struct error *err);
uint64_t database_bytes(const struct database *database); /* of the file and its log */
/* -ENOSPC if the disk is so nearly full that the rest must be left for deleting things. */
int database_check_room(const struct database *database, struct error *err);
