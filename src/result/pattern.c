#include "result/pattern.h"

void mined_patterns_free(struct mined_patterns *patterns)
{
	vec_free(&patterns->found);
	arena_free(&patterns->arena);
}
