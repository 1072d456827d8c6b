#include "server/analyst/settings.h"

#include <stdatomic.h>

#include "base/text.h"

#define DOCUMENT "configuration"

struct counted_config {
	struct held_config held;
	atomic_size_t holders;
	char text[];
};

static struct counted_config *counted_new(struct slice text)
{
	struct counted_config *counted = memory_alloc(1, sizeof(*counted) + text.length + 1);
	memcpy(counted->text, text.data, text.length);
	counted->held = (struct held_config){ config_default(), counted->text, slice_hash(text) };
	atomic_init(&counted->holders, 1);
	return counted;
}

void analyst_config_release(const struct held_config *held)
{
	struct counted_config *counted = (struct counted_config *)held;
	if (atomic_fetch_sub(&counted->holders, 1) > 1)
		return;
	config_free(&counted->held.config);
	free(counted);
}

void settings_init(struct settings *settings, struct store *store)
{
	settings->store = store;
	pthread_mutex_init(&settings->lock, NULL);
	pthread_mutex_init(&settings->changing, NULL);
	settings->current = counted_new(slice_of(""));
}

void settings_free(struct settings *settings)
{
	analyst_config_release(&settings->current->held);
	pthread_mutex_destroy(&settings->lock);
	pthread_mutex_destroy(&settings->changing);
}

const struct held_config *settings_hold(struct settings *settings)
{
	pthread_mutex_lock(&settings->lock);
	struct counted_config *counted = settings->current;
	atomic_fetch_add(&counted->holders, 1);
	pthread_mutex_unlock(&settings->lock);
	return &counted->held;
}

static int adopt(struct settings *settings, struct slice text, bool is_to_be_stored,
                 struct error *err)
{
	if (!utf8_is_valid(text))
		return error_set(err, -EINVAL, "it is not UTF-8 text");
	struct counted_config *counted = counted_new(text);
	int rc = config_parse(&counted->held.config, text, err) ? -EINVAL : 0;
	if (!rc && is_to_be_stored)
		rc = store_put_document(settings->store, DOCUMENT, text, err);
	if (!rc) {
		pthread_mutex_lock(&settings->lock);
		struct counted_config *earlier = settings->current;
		settings->current = counted;
		counted = earlier;
		pthread_mutex_unlock(&settings->lock);
	}
	analyst_config_release(&counted->held);
	return rc;
}

int settings_replace(struct settings *settings, struct slice text, struct error *err)
{
	pthread_mutex_lock(&settings->changing);
	int rc = adopt(settings, text, true, err);
	pthread_mutex_unlock(&settings->changing);
	return rc;
}

int settings_reload(struct settings *settings, struct error *err)
{
	struct buffer text = { 0 };
	pthread_mutex_lock(&settings->changing);
	int rc = store_get_document(settings->store, DOCUMENT, &text, err);
	if (!rc && !slice_is(buffer_slice(&text), settings->current->text))
		rc = adopt(settings, buffer_slice(&text), false, err);
	pthread_mutex_unlock(&settings->changing);
	buffer_free(&text);
	return rc && rc != -ENOENT ? error_wrap(err, rc, "the stored configuration") : 0;
}
