#include "cache.h"

#include <pthread.h>
#include <pythia/pythia.h>

#define CACHE_ENTRIES 24

struct entry {
	unsigned object;
	uint64_t last_use; /* 0 while it is empty */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct entry entries[CACHE_ENTRIES];
static struct object contents[CACHE_ENTRIES];
static uint64_t uses;

static bool holds(size_t place, unsigned object)
{
	return entries[place].last_use && entries[place].object == object;
}

/* Where the object is, or else the place that has gone unused for longest. */
static size_t place_for(unsigned object)
{
	size_t oldest = 0;
	for (size_t place = 0; place < CACHE_ENTRIES; place++) {
		if (holds(place, object))
			return place;
		if (entries[place].last_use < entries[oldest].last_use)
			oldest = place;
	}
	return oldest;
}

bool cache_get(unsigned object, struct object *content)
{
	PYTHIA_SPAN(span, "look in cache");
	pthread_mutex_lock(&lock);
	size_t place = place_for(object);
	bool is_there = holds(place, object);
	if (is_there) {
		entries[place].last_use = ++uses;
		*content = contents[place];
	}
	pthread_mutex_unlock(&lock);
	return is_there;
}

void cache_put(unsigned object, const struct object *content)
{
	PYTHIA_SPAN(span, "fill cache");
	pthread_mutex_lock(&lock);
	size_t place = place_for(object);
	entries[place] = (struct entry){ object, ++uses };
	contents[place] = *content;
	pthread_mutex_unlock(&lock);
}
