#include "result/regression.h"

const char *structure_kind_name(enum structure_kind kind)
{
	static const char *const names[] = {
		[STRUCTURE_NEW] = "new",
		[STRUCTURE_MISSING] = "missing",
		[STRUCTURE_REPEATED] = "repeated",
		[STRUCTURE_FEWER] = "fewer",
		[STRUCTURE_SERIALISED] = "serialised",
		[STRUCTURE_PARALLELISED] = "parallelised",
	};
	return names[kind];
}

const char *regression_extent_name(enum regression_extent extent)
{
	static const char *const names[] = {
		[EXTENT_PLACE] = "place",
		[EXTENT_SERVICE] = "service",
		[EXTENT_EVERYWHERE] = "everywhere",
	};
	return names[extent];
}
