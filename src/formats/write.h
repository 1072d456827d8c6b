/* Writes traces for other tools. */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "trace/trace.h"

struct trace_writer {
	const char *name;    /* as `convert --to` takes it */
	const char *summary; /* a few words, for --help */
	bool binary;         /* not for a terminal */
	/* Write errors are left on the stream, for ferror(). Calls of the otlp-json writer may
	 * follow one another on one stream, as it writes JSON lines. */
	void (*write)(FILE *out, const struct trace *traces, size_t count);
};

const struct trace_writer *trace_writer_find(const char *name); /* NULL if there is none */
const struct trace_writer *trace_writer_at(size_t index);       /* NULL past the last */
/* Fails with a list of the names. */
int trace_writer_parse(const char *name, const struct trace_writer **out, struct error *err);

/* OTLP JSON as one document, however large. */
void write_otlp_json_document(FILE *out, const struct trace *traces, size_t count);
