#include "store/clickhouse/clickhouse.h"

#include <sys/random.h>

#include "store/clickhouse/citations.h"
#include "store/clickhouse/commits.h"
#include "store/clickhouse/documents.h"
#include "store/clickhouse/follow.h"
#include "store/clickhouse/requests.h"
#include "store/clickhouse/retention.h"
#include "store/clickhouse/traces.h"
#include "store/clickhouse/trails.h"

static void close_store(struct store *store)
{
	struct clickhouse *self = clickhouse_of(store);
	for (size_t i = 0; i < self->shard_count; i++)
		shard_free(&self->shards[i]);
	free(self->shards);
	commits_free(self->commits);
	trails_free(self->trails);
	upkeep_free(self->upkeep);
	location_free(&self->location);
	free(self);
}

static const struct store_backend backend = {
	.close = close_store,
	.add_spans = clickhouse_add_spans,
	.follow = clickhouse_follow,
	.get_traces = clickhouse_get_traces,
	.read_range = clickhouse_read_range,
	.put_requests = clickhouse_put_requests,
	.find_requests = clickhouse_find_requests,
	.summarize = clickhouse_summarize,
	.put_document = clickhouse_put_document,
	.get_document = clickhouse_get_document,
	.list_documents = clickhouse_list_documents,
	.cite = clickhouse_cite,
	.maintain = clickhouse_maintain,
	.usage = clickhouse_usage,
};

static int prepare_shard(void *context, size_t index, struct error *err)
{
	struct clickhouse *self = context;
	return schema_prepare(&self->shards[index], index, self->shard_count, err);
}

int clickhouse_open(const char *url, struct store **out, struct error *err)
{
	struct clickhouse *self = NEW(struct clickhouse, 1);
	int rc = location_parse(&self->location, url, err);
	self->store.backend = &backend;
	self->shard_count = self->location.hosts.count;
	self->shards = NEW(struct shard, self->shard_count);
	for (size_t i = 0; i < self->shard_count; i++)
		shard_init(&self->shards[i], &self->location, self->location.hosts.items[i]);
	self->commits = commits_new();
	self->trails = trails_new();
	self->upkeep = upkeep_new(self->shard_count);

	if (!rc && getrandom(&self->writer, sizeof(self->writer), 0) < 0)
		rc = error_from_errno(err, "getting random bytes");
	if (!rc)
		rc = clickhouse_on_shards(self, prepare_shard, self, err);
	if (rc) {
		close_store(&self->store);
		return rc;
	}
	*out = &self->store;
	return 0;
}
