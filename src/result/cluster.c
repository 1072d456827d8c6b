#include "result/cluster.h"

bool request_clusters_have_slow(const struct request_clusters *clusters)
{
	vec_for_each(cluster, &clusters->all) {
		if (cluster->is_slow)
			return true;
	}
	return false;
}

void request_clusters_free(struct request_clusters *clusters)
{
	vec_free(&clusters->all);
	arena_free(&clusters->arena);
}
