#include "result/cluster.h"

void request_clusters_free(struct request_clusters *clusters)
{
	vec_free(&clusters->all);
	arena_free(&clusters->arena);
}
