#include "base/suggestion.h"

#include "base/edit_distance.h"

#define DISTANCE_MAX 2

void suggestion_offer(struct suggestion *suggestion, const char *word)
{
	struct slice typed = suggestion->typed;
	size_t distance = edit_distance(typed.data, typed.length, word, strlen(word), 1);
	if (distance > DISTANCE_MAX || distance >= typed.length)
		return;
	if (!suggestion->best || distance < suggestion->distance) {
		suggestion->best = word;
		suggestion->distance = distance;
	}
}
