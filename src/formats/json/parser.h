/* simdjson, for C. One thread uses a parser at a time; reusing it saves its allocations. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include "formats/json/value.h"

/* This many bytes after the text must be readable. */
#define JSON_PADDING 64

struct json_parser;

struct json_parser *json_parser_new(void);
void json_parser_free(struct json_parser *parser); /* accepts NULL */

/* Returns NULL and sets *root, which is valid until the next parse; or says what is wrong. */
const char *json_parse(struct json_parser *parser, struct slice text, struct json *root);

#ifdef __cplusplus
}
#endif
