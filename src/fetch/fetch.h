/* Reads inputs that may be URLs: of a file, of one trace, or of a Pythia, Jaeger or Tempo server.
 * See docs/fetching.md. */
#pragma once

#include "formats/read.h"
#include "trace/selection.h"

#define FETCH_DEFAULT_MAX_TRACES 20000

struct fetch_options {
	const struct selector *selector; /* is passed on as far as a server understands it */
	const char *const *headers;      /* each as "Name: value" */
	size_t header_count;
	const char *token;   /* for Pythia servers alone; may be NULL */
	const char *ca_file; /* may be NULL */
	size_t max_traces;   /* from each server; 0 for the default */
};

/* As formats_read(). */
int fetch_read(const char *const *inputs, size_t input_count, const struct fetch_options *options,
               const struct read_options *reading, struct trace_set *set, struct warnings *warnings,
               struct error *err);
