/* The image service: the catalog of disk images, and their bytes. */
#include "framework/database.h"
#include "framework/work.h"
#include "services/services.h"

static void check_visibility(const struct request *request)
{
	PYTHIA_SPAN(span, "check visibility");
	PYTHIA_BOOL(&span, "shared", request->project % 3 == 0);
	work_ms(1);
}

static void load_record(const struct request *request)
{
	PYTHIA_SPAN(span, "load image record");
	PYTHIA_STRING(&span, "image", request_image(request)->name);
	database_read("images", 1);
	check_visibility(request);
}

static void load_properties(const struct image *image)
{
	PYTHIA_SPAN(span, "load image properties");
	PYTHIA_INT(&span, "min_disk_gb", 1 + image->size_mb / 1024);
	database_read("image_properties", 6);
}

static bool show(const struct request *request)
{
	PYTHIA_SPAN(span, "show image");
	load_record(request);
	load_properties(request_image(request));
	return true;
}

static void open_store(const struct image *image)
{
	PYTHIA_SPAN(span, "open store");
	PYTHIA_STRING(&span, "backend", image->size_mb > 400 ? "rbd" : "file");
	work_ms(2);
}

static void clone_snapshot(const struct image *image)
{
	PYTHIA_SPAN(span, "clone snapshot");
	PYTHIA_INT(&span, "size_mb", image->size_mb);
	PYTHIA_STRING(&span, "disk_format", image->format);
	work_ms(14);
}

static void read_from_store(const struct image *image)
{
	PYTHIA_SPAN(span, "read from store");
	open_store(image);
	PYTHIA_EVENT(event, "location resolved");
	clone_snapshot(image);
}

static bool download(const struct request *request)
{
	PYTHIA_SPAN(span, "download image");
	load_record(request);
	read_from_store(request_image(request));
	return true;
}

static const struct rpc_method methods[] = {
	{ "show", show },
	{ "download", download },
	{ 0 },
};

struct service images = { .name = "glance", .methods = methods };
