/* The trace points that a query may name, and what each exports. A zeroed catalogue is empty and
 * ready; one thread uses it at a time. */
#pragma once

#include "base/map.h"
#include "base/symbol.h"
#include "base/vec.h"

struct catalogue_point {
	const struct symbol *name;
	VEC(const struct symbol *) exports; /* besides those that every point has */
	VEC(const struct symbol *) services;
	uint64_t count; /* how often it was passed, in a recording */
};

struct catalogue {
	/* It is of running processes, where more may yet appear: an unknown name gets a warning,
	 * not an error. So does a field that is known too late to be joined. */
	bool is_live;
	VEC(struct catalogue_point) points;
	struct map by_name, exported, served;
};

/* Adds the point unless it is there. The result is valid until the next is added. `service` may be
 * NULL. */
struct catalogue_point *catalogue_add(struct catalogue *catalogue, const struct symbol *name,
                                      const struct symbol *service);
void catalogue_add_export(struct catalogue *catalogue, struct catalogue_point *point,
                          const struct symbol *field);

const struct catalogue_point *catalogue_find(const struct catalogue *catalogue,
                                             const struct symbol *name); /* or NULL */
bool catalogue_exports(const struct catalogue *catalogue, const struct catalogue_point *point,
                       const struct symbol *field);
void catalogue_sort(struct catalogue *catalogue); /* its points, and their lists, by name */
void catalogue_free(struct catalogue *catalogue);
