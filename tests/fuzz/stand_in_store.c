#include "fuzz/stand_in_store.h"

#include "fuzz/target.h"

static int add_spans(struct store *store UNUSED, const struct span *spans, size_t count,
                     struct error *err UNUSED)
{
	for (size_t i = 0; i < count; i++)
		assert(0 <= spans[i].start_ns && spans[i].end_ns <= TIME_MAX_NS);
	return 0;
}

static int put_document(struct store *store UNUSED, const char *name UNUSED,
                        struct slice content UNUSED, struct error *err UNUSED)
{
	return 0;
}

static int get_document(struct store *store, const char *name UNUSED, struct buffer *out,
                        struct error *err UNUSED)
{
	const struct slice *document = ((struct stand_in_store *)store)->document;
	if (!document)
		return -ENOENT;
	buffer_append_char(out, DOCUMENT_VERSION);
	buffer_append(out, *document);
	return 0;
}

struct stand_in_store stand_in_store_with(const struct slice *document)
{
	static const struct store_backend backend = {
		.add_spans = add_spans,
		.put_document = put_document,
		.get_document = get_document,
	};
	return (struct stand_in_store){ { &backend }, document };
}
