/* What a user asks the cloud for. Every service is handed the same description. */
#pragma once

#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

struct request {
	uint32_t serial;
	uint32_t project, user;
	uint32_t flavor, image; /* any number stands for one in the catalog */
	uint32_t volume_gb;
	uint32_t page_size;
};

struct flavor {
	const char *name;
	int vcpus, ram_mb, disk_gb;
};

struct image {
	const char *name, *format;
	int size_mb;
};

const struct flavor *request_flavor(const struct request *request);
const struct image *request_image(const struct request *request);
const char *request_zone(const struct request *request);
