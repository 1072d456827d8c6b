/* The functions behind formats/write.h, one per format. They keep no state between calls. */
#pragma once

#include "formats/write.h"

void write_otlp_json(FILE *out, const struct trace *traces, size_t count);
void write_otlp_proto(FILE *out, const struct trace *traces, size_t count);
void write_jaeger(FILE *out, const struct trace *traces, size_t count);
void write_perfetto(FILE *out, const struct trace *traces, size_t count);
void write_folded(FILE *out, const struct trace *traces, size_t count);
void write_pprof(FILE *out, const struct trace *traces, size_t count);
void write_dot(FILE *out, const struct trace *traces, size_t count);
