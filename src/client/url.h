/* The text of URLs. */
#pragma once

#include "base/buffer.h"

/* Slices of the URL, each empty if it is absent. Nothing is decoded. */
struct url_parts {
	struct slice scheme;
	struct slice credentials; /* "user:password" */
	struct slice host;        /* with its port */
	struct slice path;
	struct slice query; /* without the "?" */
	struct slice fragment;
};

bool url_is_http(const char *text); /* or https */
struct url_parts url_split(const char *url);

/* Appends the URL as messages may show it: without credentials, query and fragment. */
void url_append_public(struct buffer *out, const char *url);
/* Appends `text` with all but letters, digits and "-._~" as %XX. */
void url_encode(struct buffer *out, struct slice text);
void url_decode(struct buffer *out, struct slice text);
/* Appends "?name=value" or "&name=value", unless `value` is NULL. */
void url_add_parameter(struct buffer *url, const char *name, const char *value);

/* Whether the two have the same scheme, host and port, as they are written. */
bool url_same_origin(const char *a, const char *b);
bool url_is_loopback(const char *url);
