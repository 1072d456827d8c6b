/* Parsers of the values of `serve`'s flags. */
#pragma once

#include "cli/options.h"

int parse_window(struct options *options, const char *value, struct error *err);
int parse_retention(struct options *options, const char *value, struct error *err);
int parse_retention_size(struct options *options, const char *value, struct error *err);
int parse_roles(struct options *options, const char *value, struct error *err);
int parse_share(struct options *options, const char *value, struct error *err);
int parse_host_name(struct options *options, const char *value, struct error *err);
