/* One trace, opened by libbabeltrace2, whose streams are read one message at a time. The library's
 * own muxer is not used: it gives up on all streams when one is damaged or steps back in time. */
#pragma once

#include <babeltrace2/babeltrace.h>

#include "base/error.h"
#include "base/symbol.h"

struct graph;

/* Loads the library's CTF reader, to be released with bt_plugin_put_ref(). */
int graph_load_plugin(const bt_plugin **out, struct error *err);
/* What the folders of a rotated trace have in common; NULL if this one stands alone. */
const struct symbol *graph_group_of(const bt_plugin *plugin, const char *path);

/* The folders are those of one group. The graph borrows `name`, which is for messages. */
int graph_open(const bt_plugin *plugin, const char *name, const char *const *paths,
               size_t path_count, struct graph **out, struct error *err);
void graph_close(struct graph *graph);

size_t graph_stream_count(const struct graph *graph);
/* The caller releases the message, which is NULL at the end of the stream. After an error that
 * stream is over, but the others go on. */
int graph_next(struct graph *graph, size_t stream, const bt_message **out, struct error *err);
