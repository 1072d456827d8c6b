#include "store/embedded/database.h"

#include <pthread.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/units.h"
#include "base/vec.h"
#include "store/folder.h"

#define FILE_NAME "store.sqlite"
#define APPLICATION_ID 0x50797468 /* "Pyth" */
#define MAX_READERS 8
#define RESERVED_BYTES (16 << 20)
#define LONG_LOG_BYTES (64 << 20)
#define PATIENT_MS 5000
#define IMPATIENT_MS 20

struct write {
	database_job *job;
	void *context;
	struct error *err;
	struct write *next;
	int rc;
	bool is_done;
};

struct database {
	struct buffer path, log_path;
	int lock_fd;
	sqlite3 *writer; /* belongs to the thread that set `is_writing` */

	pthread_mutex_t lock; /* over all below */
	pthread_cond_t writer_freed, reader_freed;
	bool is_writing, wants_checkpoint;
	struct write *queue, **queue_end;
	VEC(sqlite3 *) idle_readers;
	size_t busy_readers;
};

static int name_file(const struct database *database, int rc, struct error *err)
{
	return rc ? error_wrap(err, rc, "%s", database->path.data) : 0;
}

static int connect_to(const struct database *database, sqlite3 **out, struct error *err)
{
	int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
	int status = sqlite3_open_v2(database->path.data, out, flags, NULL);
	if (status == SQLITE_OK)
		status = sqlite3_busy_timeout(*out, PATIENT_MS);
	int rc = sql_check(*out, status, err);
	return rc ? rc : sql_run(*out, err, "PRAGMA temp_store = MEMORY");
}

static void roll_back(sqlite3 *connection)
{
	if (!sqlite3_get_autocommit(connection))
		sqlite3_exec(connection, "ROLLBACK", NULL, NULL, NULL);
}

static int check_format(sqlite3 *connection, int known_version, bool *is_new, struct error *err)
{
	struct statement header = sql_prepare(
		connection,
		"SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)"
		" FROM pragma_application_id, pragma_user_version");
	bool has_row = sql_next(&header);
	bool is_ours = has_row && sql_integer(&header, 0) == APPLICATION_ID;
	int64_t version = has_row ? sql_integer(&header, 1) : 0;
	*is_new = has_row && !is_ours && !sql_integer(&header, 2);
	int rc = sql_close(&header, err);
	if (rc || *is_new)
		return rc;
	if (!is_ours)
		return error_set(err, -EINVAL, "this database is not a store of Pythia's");
	if (version > known_version)
		return error_set(err, -EPROTO,
		                 "a newer Pythia wrote this store, in format %" PRId64
		                 "; this one knows format %d. Upgrade, or choose another folder",
		                 version, known_version);
	return 0;
}

static int set_up(sqlite3 *writer, struct database_format format, struct error *err)
{
	bool is_new = false;
	int rc = check_format(writer, format.version, &is_new, err);
	if (!rc && is_new)
		rc = sql_run(writer, err, "PRAGMA auto_vacuum = INCREMENTAL");
	if (!rc)
		rc = sql_run(writer, err,
		             "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
		             "PRAGMA secure_delete = OFF");
	if (rc || !is_new)
		return rc;
	rc = sql_run(writer, err, "BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d",
	             APPLICATION_ID, format.version);
	if (!rc)
		rc = format.create(writer, NULL, err);
	return rc ? rc : sql_run(writer, err, "COMMIT");
}

int database_open(const char *folder, struct database_format format, struct database **out,
                  struct error *err)
{
	int lock_fd = -1;
	int rc = folder_claim(folder, FILE_NAME, &lock_fd, err);
	if (rc)
		return rc;

	struct database *database = NEW(struct database, 1);
	database->lock_fd = lock_fd;
	database->queue_end = &database->queue;
	pthread_mutex_init(&database->lock, NULL);
	pthread_cond_init(&database->writer_freed, NULL);
	pthread_cond_init(&database->reader_freed, NULL);
	/* SQLite would take a path that begins with "file:" for a URI. */
	const char *prefix = slice_starts_with(slice_of(folder), "file:") ? "./" : "";
	buffer_printf(&database->path, "%s%s/" FILE_NAME, prefix, folder);
	buffer_printf(&database->log_path, "%s-wal", database->path.data);

	rc = connect_to(database, &database->writer, err);
	if (!rc)
		rc = set_up(database->writer, format, err);
	if (name_file(database, rc, err)) {
		database_close(database);
		return rc;
	}
	*out = database;
	return 0;
}

void database_close(struct database *database)
{
	if (!database)
		return;
	vec_for_each(reader, &database->idle_readers)
		sqlite3_close(*reader);
	vec_free(&database->idle_readers);
	sqlite3_close(database->writer);
	close(database->lock_fd);
	buffer_free(&database->path);
	buffer_free(&database->log_path);
	free(database);
}

/* NULL is leave to open another. */
static sqlite3 *take_reader(struct database *database)
{
	pthread_mutex_lock(&database->lock);
	while (database->busy_readers == MAX_READERS)
		pthread_cond_wait(&database->reader_freed, &database->lock);
	database->busy_readers++;
	sqlite3 *reader = NULL;
	if (database->idle_readers.count)
		reader = database->idle_readers.items[--database->idle_readers.count];
	pthread_mutex_unlock(&database->lock);
	return reader;
}

static void return_reader(struct database *database, sqlite3 *reader)
{
	pthread_mutex_lock(&database->lock);
	database->busy_readers--;
	if (reader)
		vec_push(&database->idle_readers, reader);
	pthread_cond_signal(&database->reader_freed);
	pthread_mutex_unlock(&database->lock);
}

int database_read(struct database *database, database_job *job, void *context, struct error *err)
{
	sqlite3 *reader = take_reader(database);
	int rc = reader ? 0 : connect_to(database, &reader, err);
	if (rc) {
		sqlite3_close(reader);
		return_reader(database, NULL);
		return name_file(database, rc, err);
	}
	rc = sql_run(reader, err, "BEGIN");
	if (!rc)
		rc = job(reader, context, err);
	roll_back(reader);
	return_reader(database, reader);
	return name_file(database, rc, err);
}

/* The writes from `first` up to `end` succeed or fail together. */
static int commit(sqlite3 *writer, struct write *first, const struct write *end)
{
	int rc = sql_run(writer, first->err, "BEGIN IMMEDIATE");
	for (struct write *write = first; !rc && write != end; write = write->next)
		rc = write->job(writer, write->context, first->err);
	if (!rc)
		rc = sql_run(writer, first->err, "COMMIT");
	roll_back(writer);
	return rc;
}

/* After a failure each is tried alone, so that one's fault is not another's. */
static void commit_group(sqlite3 *writer, struct write *group)
{
	if (group->next && !commit(writer, group, NULL))
		return;
	for (struct write *write = group; write; write = write->next)
		write->rc = commit(writer, write, write->next);
}

/* The lock is held before and after, but not meanwhile. */
static void write_queue(struct database *database)
{
	struct write *group = database->queue;
	database->queue = NULL;
	database->queue_end = &database->queue;
	database->is_writing = true;
	pthread_mutex_unlock(&database->lock);
	commit_group(database->writer, group);
	pthread_mutex_lock(&database->lock);
	for (struct write *write = group; write; write = write->next)
		write->is_done = true;
	database->is_writing = false;
	pthread_cond_broadcast(&database->writer_freed);
}

int database_write(struct database *database, database_job *job, void *context, struct error *err)
{
	struct write write = { .job = job, .context = context, .err = err };
	pthread_mutex_lock(&database->lock);
	*database->queue_end = &write;
	database->queue_end = &write.next;
	while (!write.is_done) {
		if (database->is_writing || database->wants_checkpoint)
			pthread_cond_wait(&database->writer_freed, &database->lock);
		else
			write_queue(database);
	}
	pthread_mutex_unlock(&database->lock);
	return name_file(database, write.rc, err);
}

static uint64_t file_bytes(const struct buffer *path)
{
	struct stat status;
	return stat(path->data, &status) ? 0 : status.st_size;
}

/* Writers wait meanwhile, so it waits for readers only if they have let the log grow long. */
static int checkpoint(struct database *database, struct error *err)
{
	sqlite3 *writer = database->writer;
	bool is_urgent = file_bytes(&database->log_path) > LONG_LOG_BYTES;
	sqlite3_busy_timeout(writer, is_urgent ? PATIENT_MS : IMPATIENT_MS);
	int status =
		sqlite3_wal_checkpoint_v2(writer, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
	sqlite3_busy_timeout(writer, PATIENT_MS);
	return status == SQLITE_BUSY ? 0 : sql_check(writer, status, err);
}

int database_checkpoint(struct database *database, struct error *err)
{
	pthread_mutex_lock(&database->lock);
	while (database->is_writing) {
		database->wants_checkpoint = true;
		pthread_cond_wait(&database->writer_freed, &database->lock);
	}
	database->wants_checkpoint = false;
	database->is_writing = true;
	pthread_mutex_unlock(&database->lock);

	int rc = checkpoint(database, err);

	pthread_mutex_lock(&database->lock);
	database->is_writing = false;
	pthread_cond_broadcast(&database->writer_freed);
	pthread_mutex_unlock(&database->lock);
	return name_file(database, rc, err);
}

uint64_t database_bytes(const struct database *database)
{
	return file_bytes(&database->path) + file_bytes(&database->log_path);
}

int database_check_room(const struct database *database, struct error *err)
{
	struct statvfs disk;
	if (fstatvfs(database->lock_fd, &disk) || !disk.f_blocks ||
	    (uint64_t)disk.f_bavail * disk.f_frsize >= RESERVED_BYTES)
		return 0;
	int rc = error_set(err, -ENOSPC, "the disk is full: less than %s is free",
	                   bytes_text(RESERVED_BYTES).text);
	return name_file(database, rc, err);
}
