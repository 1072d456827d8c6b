#include "cli/serve_values.h"

#include "cli/flag_values.h"

#define MAX_SHARES 65536

int parse_window(struct options *options, const char *value, struct error *err)
{
	return parse_period(value, &options->server.window_ns, err);
}

int parse_retention(struct options *options, const char *value, struct error *err)
{
	return parse_period(value, &options->server.retention_ns, err);
}

int parse_retention_size(struct options *options, const char *value, struct error *err)
{
	static const struct unit units[] = {
		{ "KB", 1e3 },     { "MB", 1e6 },     { "GB", 1e9 },     { "TB", 1e12 },
		{ "KiB", 0x1p10 }, { "MiB", 0x1p20 }, { "GiB", 0x1p30 }, { "TiB", 0x1p40 },
	};
	double bytes = 0;
	if (!parse_amount(value, units, ARRAY_LEN(units), &bytes) || bytes < 1 || bytes >= 0x1p63)
		return error_set(err, -EINVAL,
		                 "expected a size with its unit, such as 500MB or 2TiB");
	options->server.retention_bytes = (uint64_t)bytes;
	return 0;
}

int parse_roles(struct options *options, const char *value, struct error *err)
{
	for (struct slice rest = slice_of(value); rest.length;) {
		struct slice name = slice_cut(&rest, ',');
		if (slice_is(name, "receiver"))
			options->server.roles |= ROLE_RECEIVER;
		else if (slice_is(name, "worker"))
			options->server.roles |= ROLE_WORKER;
		else if (slice_is(name, "api"))
			options->server.roles |= ROLE_API;
		else if (slice_is(name, "all"))
			options->server.roles |= ROLE_ALL;
		else
			return error_set(err, -EINVAL, "expected receiver, worker, api or all");
	}
	return 0;
}

int parse_share(struct options *options, const char *value, struct error *err)
{
	struct slice rest = slice_of(value);
	int64_t number = 0;
	int64_t count = 0;
	if (!slice_to_int(slice_cut(&rest, '/'), &number) || !slice_to_int(rest, &count) ||
	    number < 1 || number > count || count > MAX_SHARES)
		return error_set(err, -EINVAL, "expected I/N with I from 1 to N, such as 2/3");
	options->server.share_index = number - 1;
	options->server.share_count = count;
	return 0;
}

int parse_host_name(struct options *options, const char *value, struct error *err)
{
	if (strpbrk(value, ":/"))
		return error_set(err, -EINVAL, "expected a name alone, such as pythia.example.com");
	vec_push(&options->host_names, value);
	return 0;
}
