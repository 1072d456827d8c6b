/* What a clickhouse:// URL says. Errors never repeat the URL, which may hold a password. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"

struct location {
	const char *scheme;      /* "http" or "https" */
	VEC(const char *) hosts; /* each with its port */
	const char *database;    /* letters, digits and underscores alone */
	const char *ca_file;     /* may be NULL */
	const char *headers[2];  /* the credentials */
	size_t header_count;
	struct arena arena;
};

/* Fills a zeroed `out`, which the caller frees even after an error. */
int location_parse(struct location *out, const char *url, struct error *err);
void location_free(struct location *location);
