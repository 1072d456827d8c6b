#include "formats/pipeline.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "base/workers.h"

struct pipeline {
	const struct read_options *options;
	pthread_mutex_t lock; /* guards the rest */
	pthread_cond_t released;
	struct reading *first, *unopened, *end;
	VEC(struct reading *) idle; /* open, with more to cut */
	size_t claimed_count;
};

/* Returns a file for this thread alone to cut, or NULL when all are done. */
static struct reading *claim(struct pipeline *pipeline)
{
	struct reading *reading = NULL;
	pthread_mutex_lock(&pipeline->lock);
	while (!pipeline->idle.count && pipeline->unopened == pipeline->end &&
	       pipeline->claimed_count)
		pthread_cond_wait(&pipeline->released, &pipeline->lock);

	if (pipeline->idle.count)
		reading = pipeline->idle.items[--pipeline->idle.count];
	else if (pipeline->unopened < pipeline->end)
		reading = pipeline->unopened++;
	pipeline->claimed_count += reading != NULL;
	pthread_mutex_unlock(&pipeline->lock);
	return reading;
}

static void release(struct pipeline *pipeline, struct reading *reading)
{
	pthread_mutex_lock(&pipeline->lock);
	pipeline->claimed_count--;
	if (reading->stream) {
		vec_push(&pipeline->idle, reading);
		pthread_cond_signal(&pipeline->released);
	} else {
		bool failed =
			reading->is_foreign || (reading->fault && reading->fault != STREAM_DAMAGED);
		if (failed && !reading->input.in_folder)
			pipeline->unopened = pipeline->end;
		pthread_cond_broadcast(&pipeline->released);
	}
	pthread_mutex_unlock(&pipeline->lock);
}

static void keep_reason(struct reading *reading, const struct error *why)
{
	free(reading->reason);
	reading->reason = memory_duplicate(why->message, strlen(why->message) + 1, 1);
}

static void close_stream(struct reading *reading)
{
	struct error why;
	reading->fault = stream_fault(reading->stream, &why);
	if (reading->fault)
		keep_reason(reading, &why);
	stream_close(reading->stream);
	reading->stream = NULL;
	if (reading->input.path)
		close(reading->fd);
}

static bool open_stream(struct reading *reading, const struct read_options *options)
{
	struct error why;
	const char *path = reading->input.path;
	reading->fd = path ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
	if (reading->fd < 0) {
		reading->is_foreign = true;
		error_from_errno(&why, "cannot open it");
		keep_reason(reading, &why);
		return false;
	}

	reading->stream = reading->memory ? stream_from_memory(*reading->memory)
	                                  : stream_from_file(reading->fd, options->progress);
	reading->format = format_open(reading->stream, options, &reading->format_state, &why);
	if (!reading->format) {
		reading->is_foreign = true;
		keep_reason(reading, &why);
		close_stream(reading);
	}
	return reading->format;
}

/* Returns the place for the chunk's spans, or NULL if the file gave no chunk. */
static struct decoded *cut(struct reading *reading, const struct read_options *options,
                           struct chunk *chunk)
{
	if (!reading->stream && !open_stream(reading, options))
		return NULL;
	chunk_clear(chunk);
	if (!reading->format->split(reading->format_state, reading->stream, chunk))
		close_stream(reading);

	struct decoded *decoded = NEW(struct decoded, 1);
	vec_push(&reading->chunks, decoded);
	return decoded;
}

static void decode(const struct reading *reading, const struct chunk *chunk,
                   struct decoder *decoder)
{
	vec_for_each(record, &chunk->records) {
		struct slice bytes = { chunk->bytes.data + record->offset, record->length };
		decoder->position = record->position;
		if (record->role == RECORD_DAMAGE)
			decoder_warn(decoder, "%.*s", SLICE_ARGS(bytes));
		else
			reading->format->decode(reading->format_state, decoder, record->role,
			                        bytes);
	}
	arena_free(&decoder->scratch);

	/* Batches are many and are kept until assembly, so their spare room would add up. */
	struct span_batch *batch = &decoder->out->batch;
	batch->spans.items =
		memory_resize(batch->spans.items, batch->spans.count, sizeof(struct span));
	batch->spans.capacity = batch->spans.count;
}

/* Events cost much to read, and a search for the few that matter costs little. */
static bool needs_extras(const struct read_options *options, const struct chunk *chunk)
{
	struct slice bytes = buffer_slice(&chunk->bytes);
	return options->keep_extras ||
	       (options->keep_forks &&
	        memmem(bytes.data, bytes.length, FORK_EVENT, strlen(FORK_EVENT)));
}

static void work(void *context, size_t worker __attribute__((unused)))
{
	struct pipeline *pipeline = context;
	struct chunk chunk = { 0 };
	struct decoder decoder = { 0 };
	for (struct reading *reading = claim(pipeline); reading; reading = claim(pipeline)) {
		decoder.out = cut(reading, pipeline->options, &chunk);
		uint64_t place =
			(uint64_t)(reading - pipeline->first) << 32 | reading->chunks.count;
		release(pipeline, reading);
		decoder.keep_extras = needs_extras(pipeline->options, &chunk);
		if (decoder.out)
			decode(reading, &chunk, &decoder);
		if (decoder.logged.entries.count)
			event_log_add(pipeline->options->log, &decoder.logged, place);
	}
	decoder_free(&decoder);
	chunk_free(&chunk);
}

void pipeline_run(struct reading *readings, size_t count, const struct read_options *options,
                  size_t thread_count)
{
	struct pipeline pipeline = {
		.options = options,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.released = PTHREAD_COND_INITIALIZER,
		.first = readings,
		.unopened = readings,
		.end = readings + count,
	};
	workers_run(thread_count, work, &pipeline);
	vec_free(&pipeline.idle);
}

void reading_free(struct reading *reading)
{
	vec_for_each(chunk, &reading->chunks) {
		decoded_free(*chunk);
		free(*chunk);
	}
	vec_free(&reading->chunks);
	if (reading->format)
		reading->format->close(reading->format_state);
	free(reading->reason);
}
