#include "server/receive/quotas.h"

#include <pthread.h>

#include "base/log.h"
#include "base/map.h"
#include "base/text.h"
#include "base/units.h"

#define KIB ((size_t)1024)
#define OWN_BYTES (32 * KIB) /* of each kind, for each service */
#define POOL_BYTES (64 * KIB * KIB)
#define ENTRY_BYTES 128 /* what the tables spend on an entry, besides its text */
#define WARNINGS_SHOWN 10
#define EXAMPLE_MAX_BYTES 100

static const struct {
	const char *label, *plural, *fate;
	size_t max_count, max_bytes;
} kinds[] = {
	[QUOTA_SPAN_NAMES] = { "span_name", "span names",
	                       "further ones lose their ids or become " OVERFLOW_NAME
	                       ", and are kept in the attribute pythia.name",
	                       2000, 1024 * KIB },
	[QUOTA_TEMPLATES] = { "template", "templates of span names",
	                      "further spans are named " OVERFLOW_NAME
	                      ", and keep their name in the attribute pythia.name",
	                      1000, 512 * KIB },
	[QUOTA_KEYS] = { "key", "attribute keys",
	                 "further ones are kept as " OVERFLOW_NAME " = [key, value]", 1000,
	                 512 * KIB },
	[QUOTA_RESOURCES] = { "resource", "resources",
	                      "further ones are kept in their spans' attribute pythia.resource",
	                      5000, 8192 * KIB },
	[QUOTA_SERVICES] = { "service", "services",
	                     "until it restarts, further ones are named " OVERFLOW_NAME
	                     ", and keep their name in the attribute pythia.service",
	                     1000, 1024 * KIB },
};

struct quotas {
	struct metric *overflows[QUOTA_KIND_COUNT];
	pthread_mutex_t lock; /* guards the rest, and the accounts */
	struct map by_hash;   /* (of the entry, of its account and kind) to an index */
	VEC(const void *) entries;
	VEC(struct account *) accounts; /* the overflow account is first, and pays for services */
	struct account *overflow_account;
	size_t pooled_bytes;
	struct buffer refused_service; /* the latest */
};

static struct account *add_account(struct quotas *quotas, struct slice service)
{
	struct account *account = NEW(struct account, 1);
	account->bare_resource = resource_intern(symbol_intern(service), (struct attributes){ 0 });
	vec_push(&quotas->accounts, account);
	return account;
}

struct quotas *quotas_new(struct metrics *metrics)
{
	struct quotas *quotas = NEW(struct quotas, 1);
	pthread_mutex_init(&quotas->lock, NULL);
	quotas->overflow_account = add_account(quotas, slice_of(OVERFLOW_NAME));
	for (size_t kind = 0; kind < QUOTA_KIND_COUNT; kind++) {
		char name[64];
		snprintf(name, sizeof(name), "pythia_over_cap_total{kind=\"%s\"}",
		         kinds[kind].label);
		quotas->overflows[kind] =
			metrics_counter(metrics, name, "Times that a name was beyond its cap.");
	}
	return quotas;
}

void quotas_free(struct quotas *quotas)
{
	if (!quotas)
		return;
	vec_for_each(account, &quotas->accounts)
		free(*account);
	vec_free(&quotas->accounts);
	vec_free(&quotas->entries);
	map_free(&quotas->by_hash);
	buffer_free(&quotas->refused_service);
	free(quotas);
}

struct account *quotas_overflow_account(struct quotas *quotas)
{
	return quotas->overflow_account;
}

static bool charge(struct quotas *quotas, struct account *account, enum quota_kind kind,
                   size_t bytes)
{
	size_t before = account->used[kind].bytes;
	size_t after = before + bytes + ENTRY_BYTES;
	size_t own_bytes = kind == QUOTA_SERVICES ? kinds[kind].max_bytes : OWN_BYTES;
	size_t pooled = MAX(after, own_bytes) - MAX(before, own_bytes);
	if (account->used[kind].count == kinds[kind].max_count || after > kinds[kind].max_bytes ||
	    quotas->pooled_bytes + pooled > POOL_BYTES)
		return false;
	account->used[kind].count++;
	account->used[kind].bytes = after;
	quotas->pooled_bytes += pooled;
	return true;
}

/* What is asked for: a text, or for a resource its attributes. */
struct wish {
	enum quota_kind kind;
	struct slice text;
	struct attributes attributes;
	uint64_t hash;
	size_t bytes;
};

static const void *intern(struct quotas *quotas, struct account *account, const struct wish *wish)
{
	if (wish->kind == QUOTA_SERVICES)
		return add_account(quotas, wish->text);
	if (wish->kind == QUOTA_RESOURCES)
		return resource_intern(account->bare_resource->service, wish->attributes);
	return symbol_intern(wish->text);
}

/* With an example, so that whoever misses a service learns where it went. */
static void describe_cap(const struct quotas *quotas, const struct account *account,
                         enum quota_kind kind, struct buffer *out)
{
	quotas_explain(account, kind, out);
	if (kind == QUOTA_SERVICES)
		buffer_printf(out, "; the latest was '%s'",
		              buffer_slice(&quotas->refused_service).data);
}

/* A receiver in a process of its own has no report, so the log says it too. */
static void note_refusal(struct quotas *quotas, struct account *account, const struct wish *wish)
{
	metric_add(quotas->overflows[wish->kind], 1);
	if (wish->kind == QUOTA_SERVICES) {
		buffer_clear(&quotas->refused_service);
		buffer_append(&quotas->refused_service,
		              utf8_truncate(wish->text, EXAMPLE_MAX_BYTES));
	}
	if (account->used[wish->kind].was_exceeded)
		return;
	account->used[wish->kind].was_exceeded = true;
	struct buffer text = { 0 };
	describe_cap(quotas, account, wish->kind, &text);
	log_line("warning: %s", text.data);
	buffer_free(&text);
}

static const void *grant(struct quotas *quotas, struct account *account, const struct wish *wish)
{
	uint64_t owner = (uintptr_t)&account->used[wish->kind];
	pthread_mutex_lock(&quotas->lock);
	uint32_t index = map_get(&quotas->by_hash, wish->hash, owner);
	const void *entry = index == MAP_MISSING ? NULL : quotas->entries.items[index];
	if (!entry && charge(quotas, account, wish->kind, wish->bytes)) {
		entry = intern(quotas, account, wish);
		map_set(&quotas->by_hash, wish->hash, owner, quotas->entries.count);
		vec_push(&quotas->entries, entry);
	}
	if (!entry)
		note_refusal(quotas, account, wish);
	pthread_mutex_unlock(&quotas->lock);
	return entry;
}

static struct wish wish_for_text(enum quota_kind kind, struct slice text)
{
	return (struct wish){ kind, text, .hash = slice_hash(text), .bytes = text.length };
}

struct account *quotas_open_account(struct quotas *quotas, struct slice service)
{
	struct wish wish = wish_for_text(QUOTA_SERVICES, service);
	return (struct account *)grant(quotas, quotas->overflow_account, &wish);
}

const struct symbol *quotas_intern_name(struct quotas *quotas, struct account *account,
                                        enum quota_kind kind, struct slice text)
{
	struct wish wish = wish_for_text(kind, text);
	return grant(quotas, account, &wish);
}

const struct resource *quotas_intern_resource(struct quotas *quotas, struct account *account,
                                              struct attributes attributes)
{
	struct wish wish = { QUOTA_RESOURCES, .attributes = attributes,
		             .bytes = attributes_clone_size(attributes) };
	for (uint32_t i = 0; i < attributes.count; i++) /* a sum, as their order does not matter */
		wish.hash += attributes_hash((struct attributes){ &attributes.items[i], 1 });
	return grant(quotas, account, &wish);
}

void quotas_explain(const struct account *account, enum quota_kind kind, struct buffer *out)
{
	if (kind == QUOTA_SERVICES)
		buffer_printf(out, "the server");
	else
		buffer_printf(out, "service %s", account->bare_resource->service->text);
	buffer_printf(out, " has reached its limit of distinct %s (at most %s, in %s); %s",
	              kinds[kind].plural, count_text(kinds[kind].max_count).text,
	              bytes_text((double)kinds[kind].max_bytes).text, kinds[kind].fate);
}

void quotas_get_warnings(struct quotas *quotas, struct warnings *warnings)
{
	struct buffer text = { 0 };
	size_t count = 0;
	pthread_mutex_lock(&quotas->lock);
	vec_for_each(account, &quotas->accounts) {
		for (enum quota_kind kind = 0; kind < QUOTA_KIND_COUNT; kind++) {
			if (!(*account)->used[kind].was_exceeded || count++ >= WARNINGS_SHOWN)
				continue;
			buffer_clear(&text);
			describe_cap(quotas, *account, kind, &text);
			warnings_add(warnings, "%s", text.data);
		}
	}
	pthread_mutex_unlock(&quotas->lock);
	if (count > WARNINGS_SHOWN)
		warnings_add(warnings, "%zu limits on distinct names were reached in all", count);
	buffer_free(&text);
}
