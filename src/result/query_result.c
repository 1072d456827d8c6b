#include "result/query_result.h"

void query_result_free(struct query_result *result)
{
	warnings_free(&result->warnings);
	arena_free(&result->arena);
	*result = (struct query_result){ 0 };
}
