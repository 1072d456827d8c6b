/* A set of points, as their indices in ascending order. A zeroed one is empty; free it as a vec. */
#pragma once

#include "base/vec.h"

#define POINT_NONE UINT32_MAX

typedef VEC(uint32_t) point_set;

bool point_set_has(const point_set *set, uint32_t point);
void point_set_add(point_set *set, uint32_t point); /* POINT_NONE adds nothing */
void point_set_add_all(point_set *set, const point_set *others);
point_set point_set_without(const point_set *set, const point_set *others);
/* Frees what `set` held, and moves `fresh` into it. */
void point_set_replace(point_set *set, point_set fresh);
