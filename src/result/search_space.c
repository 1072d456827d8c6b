#include "result/search_space.h"

const char *point_setting_name(enum point_setting setting)
{
	static const char *const names[] = {
		[SETTING_NONE] = "none",
		[SETTING_SKELETON] = "skeleton",
		[SETTING_PINNED] = "pinned",
		[SETTING_ON] = "on",
		[SETTING_OFF] = "off",
		[SETTING_BANNED] = "banned",
		[SETTING_WITHDRAWN] = "withdrawn",
	};
	return names[setting];
}

struct search_space search_space_copy(const struct search_space *space)
{
	struct search_space copy = { .omitted = space->omitted };
	vec_for_each(tree, &space->trees) {
		struct type_tree twin = { tree->group, tree->is_searching, tree->is_surveyed,
			                  .omitted = tree->omitted };
		vec_for_each(context, &tree->contexts)
			vec_push(&twin.contexts, *context);
		vec_push(&copy.trees, twin);
	}
	return copy;
}

void search_space_free(struct search_space *space)
{
	vec_for_each(tree, &space->trees)
		vec_free(&tree->contexts);
	vec_free(&space->trees);
}
