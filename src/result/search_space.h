/* What a loop knows of each request type's calling contexts, and which of their points are on. */
#pragma once

#include "result/lineage.h"

#define CONTEXT_NONE UINT32_MAX

enum point_setting {
	SETTING_NONE, /* no point records it, as with a thread */
	SETTING_SKELETON,
	SETTING_PINNED,
	SETTING_ON,
	SETTING_OFF,
	SETTING_BANNED,
	SETTING_WITHDRAWN, /* too hot, refused, or kept off through the API */
};

/* An operation in one calling context, or a variable of its parent. */
struct context_point {
	struct point_name point;
	uint32_t parent; /* an earlier index; or CONTEXT_NONE */
	enum point_setting setting;
	uint8_t sample_shift;
};

struct type_tree {
	const struct symbol *group;
	bool is_searching;
	bool is_surveyed; /* else it has only what was on anyway */
	VEC(struct context_point) contexts;
	size_t omitted;
};

/* A zeroed one is empty and ready. */
struct search_space {
	VEC(struct type_tree) trees; /* those that the loop is at work on come first */
	size_t omitted;
};

const char *point_setting_name(enum point_setting setting);

struct search_space search_space_copy(const struct search_space *space);
void search_space_free(struct search_space *space);
