#include "formats/ctf/spans/images.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

bool is_image_event(const struct ctf_event *event)
{
	return slice_starts_with(symbol_slice(event->name), "lttng_ust_") &&
	       field_exists(event->payload, "baddr");
}

/* The latest, since a process can map another file in the same place. */
static struct image *image_at(struct images *images, int32_t pid, uint64_t address)
{
	for (size_t i = images->list.count; i--;) {
		struct image *image = &images->list.items[i];
		if (image->pid == pid && address - image->base < image->size)
			return image;
	}
	return NULL;
}

void images_add(struct images *images, const struct ctf_event *event, int32_t pid)
{
	const bt_field *fields = event->payload;
	struct image fresh = {
		.pid = pid,
		.base = field_int(fields, "baddr", 0),
		.size = field_int(fields, "memsz", 0),
		.path = field_symbol(fields, "path"),
	};
	if (fresh.path)
		vec_push(&images->list, fresh);

	size_t length = field_length(fields, "build_id");
	struct image *image = length ? image_at(images, pid, fresh.base) : NULL;
	if (!image)
		return;
	char *bytes = ARENA_NEW(&images->arena, char, length);
	for (size_t i = 0; i < length; i++)
		bytes[i] = (char)field_element(fields, "build_id", i);
	image->build_id = (struct slice){ bytes, length };
}

static bool is_same_build(const struct module *module, struct slice build_id)
{
	const void *bytes = NULL;
	ssize_t length = dwelf_elf_gnu_build_id(module_elf(module), &bytes);
	return !build_id.length || slice_equals(build_id, (struct slice){ bytes, MAX(length, 0) });
}

static int open_image(struct images *images, struct image *image, struct error *err)
{
	const char *path = image->path->text;
	struct stat status;
	if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
		return error_set(err, -EINVAL, "%s is no regular file", path);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return error_from_errno(err, "%s", path);

	if (!images->modules)
		images->modules = module_cache_new();
	struct module *module = NULL;
	int rc = module_open(images->modules, fd, path, "", &module, err);
	if (rc)
		return rc;
	if (!is_same_build(module, image->build_id))
		return error_set(err, -ESTALE, "%s is not the build that was traced", path);
	image->module = module;
	return 0;
}

static const struct symbol *find_name(struct images *images, int32_t pid, uint64_t address,
                                      struct warnings *warnings)
{
	struct image *image = image_at(images, pid, address);
	if (!image) {
		warnings_add(warnings, "some functions go by their addresses; for names, record "
		                       "the lttng_ust_statedump:* events and the vpid context");
		return symbol_of(arena_printf(&images->arena, "0x%" PRIx64, address));
	}

	struct error why;
	if (!image->is_tried && open_image(images, image, &why))
		warnings_add(warnings, "some functions go by their offsets: %s", why.message);
	image->is_tried = true;
	if (image->module) {
		uint64_t bias = module_bias(image->module, image->base, 0);
		const struct function *function = module_function_at(image->module, address - bias);
		if (function)
			return function->name;
	}
	return symbol_of(arena_printf(&images->arena, "%s+0x%" PRIx64, basename(image->path->text),
	                              address - image->base));
}

const struct symbol *images_name(struct images *images, int32_t pid, uint64_t address,
                                 struct warnings *warnings)
{
	uint32_t index =
		map_get_or_add(&images->name_by_address, pid, address, images->names.count);
	if (index == images->names.count)
		vec_push(&images->names, find_name(images, pid, address, warnings));
	return images->names.items[index];
}

void images_free(struct images *images)
{
	vec_free(&images->list);
	module_cache_free(images->modules);
	vec_free(&images->names);
	map_free(&images->name_by_address);
	arena_free(&images->arena);
}
