#include "binary/names.h"

#include <libiberty/demangle.h>

#include "base/vec.h"

static size_t length_without_suffixes(const char *raw)
{
	static const char *const suffixes[] = {
		".cold",  ".isra.",   ".constprop.", ".part.",        ".lto_priv.",
		".llvm.", ".__uniq.", ".localalias", ".specialized.", ".argelim",
	};
	size_t length = strcspn(raw, "@");
	for (const char *dot = raw; (dot = strchr(dot, '.')) && dot < raw + length; dot++)
		for (size_t i = 0; dot > raw && i < ARRAY_LEN(suffixes); i++)
			if (slice_starts_with(slice_of(dot), suffixes[i]))
				return dot - raw;
	return length;
}

const struct symbol *name_readable(const char *raw)
{
	struct slice stem = { raw, length_without_suffixes(raw) };
	if (!slice_starts_with(stem, "_Z") && !slice_starts_with(stem, "_R"))
		return symbol_intern(stem);

	char *mangled = NEW(char, stem.length + 1);
	memcpy(mangled, stem.data, stem.length);
	/* Rust first: its older scheme is valid C++, with a hash at the end. */
	char *plain = rust_demangle(mangled, DMGL_NO_OPTS);
	if (!plain)
		plain = cplus_demangle_v3(mangled, DMGL_NO_OPTS);
	const struct symbol *name = symbol_of(plain ? plain : mangled);
	free(plain);
	free(mangled);
	return name;
}

int name_compare_aliases(const char *a, const char *b)
{
	int order = COMPARE(strspn(a, "_"), strspn(b, "_"));
	if (!order)
		order = COMPARE(strcspn(a, "@"), strcspn(b, "@"));
	return order ? order : strcmp(b, a); /* backwards, for lower case before upper */
}

bool name_is_cold_part(const char *raw)
{
	return slice_ends_with(slice_of(raw), ".cold");
}

bool name_is_remainder(const char *raw)
{
	return strstr(raw, ".part.") != NULL;
}
