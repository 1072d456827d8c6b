#include "formats/decode/decoder.h"

#include "base/text.h"
#include "formats/bounds.h"
#include "formats/json/parser.h"
#include "trace/privacy.h"

#define LINE_SHOWN_BYTES 200

__attribute__((format(printf, 2, 0))) static char *
with_position(const struct decoder *decoder, const char *format, va_list arguments)
{
	struct buffer text = { 0 };
	buffer_printf(&text, "%s: ", position_text(decoder->position).text);
	buffer_vprintf(&text, format, arguments);
	return text.data;
}

void decoder_warn(struct decoder *decoder, const char *format, ...)
{
	uint64_t index = decoder->out->problem_count++;
	if (index >= PROBLEMS_SHOWN)
		return;
	va_list arguments;
	va_start(arguments, format);
	decoder->out->problems[index] = with_position(decoder, format, arguments);
	va_end(arguments);
}

void decoder_note_foreign(struct decoder *decoder, const char *kind)
{
	if (!decoder->out->foreign++)
		decoder->out->first_foreign = memory_duplicate(kind, strlen(kind) + 1, 1);
}

void decoder_note_unmatched(struct decoder *decoder, struct slice line)
{
	if (decoder->out->unmatched++)
		return;
	struct buffer text = { 0 };
	buffer_printf(&text, "%s: \"%.*s\"", position_text(decoder->position).text,
	              SLICE_ARGS(utf8_truncate(privacy_quote(line), LINE_SHOWN_BYTES)));
	decoder->out->first_unmatched = text.data;
}

void decoder_refuse(struct decoder *decoder, const char *format, ...)
{
	if (decoder->out->refusal)
		return;
	va_list arguments;
	va_start(arguments, format);
	decoder->out->refusal = with_position(decoder, format, arguments);
	va_end(arguments);
}

static const struct symbol *intern(struct decoder *decoder, enum name_use use, struct slice text)
{
	if (text.length > NAME_MAX_BYTES) {
		decoder_warn(decoder, "a name of %zu bytes was shortened to the limit of %d",
		             text.length, NAME_MAX_BYTES);
		text = utf8_truncate(text, NAME_MAX_BYTES);
	}
	return decoder->gate ? decoder->gate->name(decoder->gate, use, text) : symbol_intern(text);
}

const struct symbol *decoder_name(struct decoder *decoder, struct slice text)
{
	return intern(decoder, decoder->in_resource ? NAME_IN_RESOURCE : NAME_IN_SPAN, text);
}

const struct symbol *decoder_span_name(struct decoder *decoder, struct slice text)
{
	return intern(decoder, NAME_OF_SPAN, text);
}

struct slice decoder_check_text(struct decoder *decoder, struct slice text)
{
	if (!utf8_is_valid(text))
		decoder_warn(decoder, "bytes that are not UTF-8 were replaced");
	return text;
}

void decoder_free(struct decoder *decoder)
{
	vec_free(&decoder->events);
	vec_free(&decoder->links);
	vec_free(&decoder->attributes);
	arena_free(&decoder->scratch);
	event_batch_free(&decoder->logged);
	json_parser_free(decoder->json);
	json_parser_free(decoder->message_json);
	buffer_free(&decoder->pruned);
	buffer_free(&decoder->repaired);
	buffer_free(&decoder->screened);
}

void decoded_free(struct decoded *decoded)
{
	span_batch_free(&decoded->batch);
	vec_free(&decoded->halves);
	free(decoded->first_foreign);
	free(decoded->first_unmatched);
	for (size_t i = 0; i < PROBLEMS_SHOWN; i++)
		free(decoded->problems[i]);
	free(decoded->refusal);
}
