/* The values that one attribute has in a set of requests, service by service. */
#pragma once

#include "base/map.h"
#include "trace/selection.h"

struct service_value {
	const struct symbol *service;
	const char *text;
	size_t request_count;
	uint32_t last_request;
};

/* That a request passes a value. */
struct sighting {
	uint32_t request, value;
};

struct value_survey {
	VEC(struct service_value) values; /* in order of first sight */
	VEC(struct sighting) sightings;   /* in order of request */
	struct map index;
	struct arena arena;
};

/* The key is that of a span or of a process; `service`, `host` and `operation` work too. */
struct value_survey value_survey_take(const struct selection *selection, const struct symbol *key);
void value_survey_free(struct value_survey *survey);

/* Appends their range if all are numbers, or else the first few with their services. */
void value_survey_describe(const struct value_survey *survey, struct buffer *out);
