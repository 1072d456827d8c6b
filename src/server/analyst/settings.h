/* The server's configuration: a document in the store, and its current version in memory. Any
 * thread may call. */
#pragma once

#include <pthread.h>

#include "server/analyst/analyst.h"
#include "store/store.h"

struct settings {
	struct store *store;
	pthread_mutex_t lock; /* of `current` */
	pthread_mutex_t
		changing; /* held across the store's calls, so that versions keep their order */
	struct counted_config *current;
};

void settings_init(struct settings *settings, struct store *store); /* with the defaults */
void settings_free(struct settings *settings);

const struct held_config *settings_hold(struct settings *settings);
int settings_replace(struct settings *settings, struct slice text, struct error *err);
/* Takes up the stored version, which another process may have replaced. */
int settings_reload(struct settings *settings, struct error *err);
