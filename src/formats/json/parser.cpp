#include "formats/json/parser.h"

#include <simdjson.h>

#include "formats/bounds.h"

static_assert(JSON_PADDING >= simdjson::SIMDJSON_PADDING);
static_assert(JSON_MAX_DEPTH == simdjson::DEFAULT_MAX_DEPTH);

struct json_parser {
	simdjson::dom::parser dom;
	json_tape tape;
};

json_parser *json_parser_new(void)
{
	return new json_parser();
}

void json_parser_free(json_parser *parser)
{
	delete parser;
}

static const char *describe(simdjson::error_code error)
{
	switch (error) {
	case simdjson::DEPTH_ERROR:
		return JSON_TOO_DEEP;
	case simdjson::MEMALLOC:
		return "there is not enough memory for it";
	case simdjson::NUMBER_ERROR:
		return "a number is malformed";
	case simdjson::STRING_ERROR:
	case simdjson::UNCLOSED_STRING:
		return "a string is malformed";
	case simdjson::T_ATOM_ERROR:
	case simdjson::F_ATOM_ERROR:
	case simdjson::N_ATOM_ERROR:
		return "a word lacks its quotes";
	case simdjson::TAPE_ERROR:
		return "a comma, colon, quote or bracket is missing or misplaced";
	default:
		return simdjson::error_message(error);
	}
}

const char *json_parse(json_parser *parser, slice text, json *root)
{
	const bool copy_for_padding = false;
	simdjson::error_code error =
		parser->dom.parse(text.data, text.length, copy_for_padding).error();
	if (error)
		return describe(error);

	const simdjson::dom::document &document = parser->dom.doc;
	parser->tape.words = document.tape.get();
	parser->tape.strings = reinterpret_cast<const char *>(document.string_buf.get());
	*root = { &parser->tape, parser->tape.words + 1 }; /* after the tape's own header */
	return nullptr;
}
