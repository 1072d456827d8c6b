#include "formats/format.h"

#include "formats/bounds.h"
#include "formats/json/scan.h"

/* Those that can be told with most certainty come first. */
static const struct format *const formats[] = { &otlp_protobuf_format, &csv_format,
	                                        &json_log_format };

#define MAGIC(bytes)                                                                               \
	{                                                                                          \
		bytes, sizeof(bytes) - 1                                                           \
	}

#define CTF_STREAM "a CTF (LTTng) event stream; name the folder that has it and its metadata"
#define CTF_METADATA "CTF (LTTng) metadata; name the folder of the whole trace"

/* What people hand over by mistake. Each magic is long enough not to match a title. */
static const struct {
	size_t offset;
	struct slice magic;
	const char *kind;
} other_kinds[] = {
	{ 0, MAGIC("\x89PNG"), "a PNG image" },
	{ 0, MAGIC("\xff\xd8\xff"), "a JPEG image" },
	{ 0, MAGIC("GIF87a"), "a GIF image" },
	{ 0, MAGIC("GIF89a"), "a GIF image" },
	{ 0, MAGIC("%PDF-"), "a PDF document" },
	{ 0, MAGIC("\177ELF"), "a program (ELF)" },
	{ 257, MAGIC("ustar"), "a tar archive; unpack it and name the folder" },
	{ 0, MAGIC("PK\3\4"), "a zip archive or a workbook; unpack it, or save the sheet as CSV" },
	{ 0, MAGIC("\xd0\xcf\x11\xe0"), "an Office document; save the sheet as CSV" },
	{ 0, MAGIC("\3757zXZ"), "xz data; pipe it through xzcat" },
	{ 4, MAGIC("1AY&SY"), "bzip2 data; pipe it through bzcat" },
	{ 0, MAGIC("\x04\x22\x4d\x18"), "LZ4 data; pipe it through lz4cat" },
	{ 0, MAGIC("PAR1\x15"), "a Parquet file; export its spans as CSV" },
	{ 0, MAGIC("SQLite format 3"), "an SQLite database; export its spans as CSV" },
	{ 0, MAGIC("\xc1\x1f\xfc\xc1"), CTF_STREAM },
	{ 0, MAGIC("\xc1\xfc\x1f\xc1"), CTF_STREAM },
	{ 0, MAGIC("\x57\x1d\xd1\x75"), CTF_METADATA },
	{ 0, MAGIC("\x75\xd1\x1d\x57"), CTF_METADATA },
	{ 0, MAGIC("/* CTF"), CTF_METADATA },
	{ 0, MAGIC("PERFILE2"), "a perf recording" },
	{ 0, MAGIC("\xd4\xc3\xb2\xa1"), "a packet capture" },
	{ 8, MAGIC("\x4d\x3c\x2b\x1a"), "a packet capture" },
	{ 0, MAGIC("\xff\xfe\0\0"), "UTF-32 text; save it as UTF-8" },
	{ 0, MAGIC("\0\0\xfe\xff"), "UTF-32 text; save it as UTF-8" },
	{ 0, MAGIC("version https://git-lfs"), "a Git LFS pointer; run git lfs pull" },
	{ 0, MAGIC("# HELP "), "Prometheus metrics" },
};

static const char *kind_by_magic(struct slice head)
{
	for (size_t i = 0; i < ARRAY_LEN(other_kinds); i++) {
		size_t start = other_kinds[i].offset;
		size_t end = start + other_kinds[i].magic.length;
		if (end <= head.length &&
		    slice_equals(slice_range(head, start, end), other_kinds[i].magic))
			return other_kinds[i].kind;
	}
	return NULL;
}

static const char plain_text[] = "plain text";

static const char *kind_by_look(struct slice head)
{
	size_t controls = 0;
	for (size_t i = 0; i < head.length; i++)
		controls += (unsigned char)head.data[i] < '\t';
	if (controls > head.length / 100)
		return "binary data";
	return slice_starts_with(slice_trim(head), "<") ? "HTML or XML" : plain_text;
}

struct slice format_head(struct stream *stream)
{
	struct slice head = stream_peek(stream, HEAD_BYTES);
	head.length = MIN(head.length, HEAD_BYTES);
	return head;
}

static void describe_unknown(struct slice head, struct error *why)
{
	const char *kind = kind_by_look(head);
	error_set(why, 0,
	          "not a trace file: it looks like %s, not OTLP, Jaeger, Zipkin, OSProfiler "
	          "or a span table%s",
	          kind,
	          kind == plain_text ? "; if it is a log, describe its lines with --log-pattern"
	                             : "");
}

static const struct format *try_format(const struct format *format, struct stream *stream,
                                       const struct read_options *options, void **state,
                                       struct error *why)
{
	*state = format->open(stream, options, why);
	return *state ? format : NULL;
}

const struct format *format_open(struct stream *stream, const struct read_options *options,
                                 void **state, struct error *why)
{
	/* Before the formats, since an archive of traces has traces in its head. */
	struct slice head = format_head(stream);
	const char *kind = kind_by_magic(head);
	if (kind) {
		error_set(why, 0, "not a trace file: it looks like %s", kind);
		return NULL;
	}

	if (head.length < HEAD_BYTES && !slice_trim(head).length) {
		error_set(why, 0, "the file is empty");
		return NULL;
	}
	if (options->log_pattern)
		return try_format(&plain_log_format, stream, options, state, why);

	why->message[0] = 0;
	for (size_t i = 0; i < ARRAY_LEN(formats); i++) {
		if (try_format(formats[i], stream, options, state, why))
			return formats[i];
	}
	/* This one takes any JSON, and could say less about it than one that came close. */
	if (!(why->message[0] && json_opens_document(slice_trim(format_head(stream)))) &&
	    try_format(&json_format, stream, options, state, why))
		return &json_format;
	if (!why->message[0])
		describe_unknown(format_head(stream), why);
	return NULL;
}
