/* Names for code addresses, from the files that a trace says were mapped. A zeroed one is ready. */
#pragma once

#include "base/map.h"
#include "base/warnings.h"
#include "binary/module.h"
#include "formats/ctf/library/event.h"

struct image {
	int32_t pid;
	uint64_t base, size;
	const struct symbol *path;
	struct slice build_id; /* empty if unknown */
	bool is_tried;
	struct module *module; /* may be NULL even then */
};

struct images {
	VEC(struct image) list;
	struct module_cache *modules;
	VEC(const struct symbol *) names;
	struct map name_by_address;
	struct arena arena;
};

bool is_image_event(const struct ctf_event *event);
void images_add(struct images *images, const struct ctf_event *event, int32_t pid);

/* The function's name; failing that, "file+0x1a2b0" or the address, with a warning. */
const struct symbol *images_name(struct images *images, int32_t pid, uint64_t address,
                                 struct warnings *warnings);
void images_free(struct images *images);
