/* Which attributes privacy.h hides. Some are no user's values, and stay. */
#pragma once

#include "base/error.h"
#include "base/slice.h"

/* What has attributes. */
enum key_owner {
	OF_SPAN = 1 << 0,
	OF_KERNEL_SPAN = 1 << 1,
	OF_RESOURCE = 1 << 2,
	OF_FORK = 1 << 3, /* the event of a fork or a join */
	OF_OTHER = 1 << 4,
	OF_ANY = (1 << 5) - 1,
};

bool screen_drops(const char *key, enum key_owner owner);
/* Whether no span or resource is left with an attribute of this name. */
bool screen_drops_key(const char *key);
/* Refuses a condition on such a name: it could only give a wrong answer. */
int screen_check_key(struct slice key, struct error *err);
