#include "store/clickhouse/trails.h"

#include <pthread.h>

#define MAX_TRAILS 64

struct trail {
	uint64_t token;
	block_keys keys;
};

struct trails {
	pthread_mutex_t lock;
	VEC(struct trail) list; /* in the order of their last use */
};

struct trails *trails_new(void)
{
	struct trails *trails = NEW(struct trails, 1);
	pthread_mutex_init(&trails->lock, NULL);
	return trails;
}

void trails_free(struct trails *trails)
{
	vec_for_each(trail, &trails->list)
		vec_free(&trail->keys);
	vec_free(&trails->list);
	pthread_mutex_destroy(&trails->lock);
	free(trails);
}

block_keys trails_take(struct trails *trails, uint64_t token)
{
	block_keys keys = { 0 };
	size_t kept = 0;
	pthread_mutex_lock(&trails->lock);
	vec_for_each(trail, &trails->list) {
		if (trail->token == token && !keys.items)
			keys = trail->keys;
		else
			trails->list.items[kept++] = *trail;
	}
	trails->list.count = kept;
	pthread_mutex_unlock(&trails->lock);
	return keys;
}

void trails_leave(struct trails *trails, uint64_t token, block_keys keys)
{
	if (!keys.count) {
		vec_free(&keys);
		return;
	}
	pthread_mutex_lock(&trails->lock);
	vec_push(&trails->list, (struct trail){ token, keys });
	if (trails->list.count > MAX_TRAILS) {
		vec_free(&trails->list.items[0].keys);
		vec_remove_first(&trails->list, 1);
	}
	pthread_mutex_unlock(&trails->lock);
}
