#include "request.h"

const struct flavor *request_flavor(const struct request *request)
{
	static const struct flavor flavors[] = {
		{ "m1.tiny", 1, 512, 1 },
		{ "m1.small", 1, 2048, 20 },
		{ "m1.medium", 2, 4096, 40 },
		{ "m1.large", 4, 8192, 80 },
	};
	return &flavors[request->flavor % COUNT_OF(flavors)];
}

const struct image *request_image(const struct request *request)
{
	static const struct image images[] = {
		{ "cirros", "qcow2", 21 },  { "alpine", "raw", 130 },  { "debian", "qcow2", 330 },
		{ "fedora", "qcow2", 470 }, { "ubuntu", "raw", 2250 },
	};
	return &images[request->image % COUNT_OF(images)];
}

const char *request_zone(const struct request *request)
{
	return request->project % 2 ? "east" : "west";
}
