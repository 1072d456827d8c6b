#include "trace/resource.h"

#include <pthread.h>

#include "base/map.h"
#include "base/vec.h"
#include "trace/screen.h"

#define RECENT_COUNT 256

static struct {
	pthread_mutex_t lock;
	struct map by_hash;
	VEC(const struct resource *) resources;
	struct arena arena;
} table = { .lock = PTHREAD_MUTEX_INITIALIZER };

static _Thread_local const struct resource *recent[RECENT_COUNT];

/* The best first. */
static const char *const host_keys[] = {
	"host.name", "hostname", "k8s.pod.name", "host.id", "k8s.node.name", "host.ip", "ip",
};

bool resource_key_names_host(const char *key)
{
	for (size_t i = 0; i < ARRAY_LEN(host_keys); i++) {
		if (strcmp(key, host_keys[i]) == 0)
			return true;
	}
	return false;
}

static const struct symbol *find_host(struct attributes attributes)
{
	for (size_t i = 0; i < ARRAY_LEN(host_keys); i++) {
		const struct attribute *host = attributes_find(attributes, symbol_of(host_keys[i]));
		if (host && host->type == VALUE_ARRAY)
			host = host->length ? &host->members[0] : NULL;
		if (!host)
			continue;

		struct buffer text = { 0 };
		attribute_format(host, &text);
		const struct symbol *name = text.length ? symbol_intern(buffer_slice(&text)) : NULL;
		buffer_free(&text);
		if (name)
			return name;
	}
	return NULL;
}

static bool names_service(const struct attribute *attribute)
{
	return attribute->key == SYMBOL("service.name");
}

static int compare_attributes(const void *left, const void *right)
{
	const struct attribute *a = left;
	const struct attribute *b = right;
	int order = strcmp(a->key->text, b->key->text);
	return order ? order : COMPARE(attribute_hash(a), attribute_hash(b));
}

static const struct resource *add_locked(const struct symbol *service, struct attributes attributes,
                                         uint64_t hash)
{
	struct attribute *kept = NEW(struct attribute, attributes.count);
	uint32_t count = 0;
	for (uint32_t i = 0; i < attributes.count; i++) {
		if (!names_service(&attributes.items[i]))
			kept[count++] = attributes.items[i];
	}
	/* Else their order would be that of whichever thread came first. */
	array_sort(kept, count, sizeof(*kept), compare_attributes);

	struct resource *resource = ARENA_NEW(&table.arena, struct resource, 1);
	resource->service = service;
	resource->attributes = attributes_clone(&table.arena, (struct attributes){ kept, count });
	resource->host = find_host(resource->attributes);
	resource->hash = hash;
	vec_push(&table.resources, resource);
	free(kept);
	return resource;
}

/* A sum, so that the order of the attributes does not matter. */
static uint64_t hash_resource(const struct symbol *service, struct attributes attributes)
{
	uint64_t hash = service->hash;
	for (uint32_t i = 0; i < attributes.count; i++) {
		const struct attribute *attribute = &attributes.items[i];
		if (!names_service(attribute))
			hash += attributes_hash((struct attributes){ attribute, 1 });
	}
	return hash;
}

static const struct symbol *find_service(struct attributes attributes)
{
	struct slice name = attribute_slice(attributes_find(attributes, SYMBOL("service.name")));
	return name.length ? symbol_intern(name) : SYMBOL("unknown");
}

static const struct resource *intern(const struct symbol *service, struct attributes attributes)
{
	if (!service || !service->length)
		service = find_service(attributes);

	uint64_t hash = hash_resource(service, attributes);
	const struct resource **slot = &recent[hash % RECENT_COUNT];
	if (*slot && (*slot)->hash == hash && (*slot)->service == service)
		return *slot;

	pthread_mutex_lock(&table.lock);
	uint32_t index = map_get_or_add(&table.by_hash, hash, service->hash, table.resources.count);
	*slot = index == table.resources.count ? add_locked(service, attributes, hash)
	                                       : table.resources.items[index];
	pthread_mutex_unlock(&table.lock);
	return *slot;
}

const struct resource *resource_intern(const struct symbol *service, struct attributes attributes)
{
	struct arena scratch = { 0 };
	const struct resource *resource = intern(service, screen_resource(attributes, &scratch));
	arena_free(&scratch);
	return resource;
}
