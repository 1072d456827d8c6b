#include "wire/protocol.h"

#include <string.h>

#define WORD_MAX 20
#define SEGMENTS_MAX 6
#define ID_LENGTH_MIN 8     /* from which a segment with a digit is an id */
#define TOKEN_LENGTH_MIN 32 /* from which any is */
#define HEADER_BYTES_MAX 16384
#define POSTGRES_HEAD_BYTES 5
#define SQL_PREAMBLE_MAX 512
#define COMMAND_BYTES_MAX 256 /* less than any network splits an upload into */

static bool is_letter(char byte)
{
	return (unsigned char)((byte | 0x20) - 'a') < 26;
}

static bool is_digit(char byte)
{
	return (unsigned char)(byte - '0') < 10;
}

static struct message after(struct message message, size_t count)
{
	count = count < message.length ? count : message.length;
	return (struct message){ message.bytes + count, message.length - count };
}

static bool starts_with(struct message message, const char *text)
{
	return message.length >= strlen(text) && memcmp(message.bytes, text, strlen(text)) == 0;
}

static bool ends_word(char byte)
{
	return byte == ' ' || byte == '\r' || byte == '\n' || byte == '\t';
}

/* 0 unless it stands alone. */
static size_t word_length(struct message message)
{
	size_t length = 0;
	while (length < message.length && length <= WORD_MAX &&
	       (is_letter(message.bytes[length]) ||
	        (length && (message.bytes[length] == '_' || message.bytes[length] == '.'))))
		length++;
	bool stands_alone = length == message.length || ends_word(message.bytes[length]);
	return length >= 2 && length <= WORD_MAX && stands_alone ? length : 0;
}

static size_t copy_in_capitals(struct message word, char *out)
{
	for (size_t i = 0; i < word.length; i++)
		out[i] = is_letter(word.bytes[i]) ? word.bytes[i] & ~0x20 : word.bytes[i];
	return word.length;
}

/* "*2\r\n$3\r\nget\r\n" */
static size_t redis_command(struct message message, char *out)
{
	for (int line = 0; line < 2; line++) {
		size_t length = 1;
		while (length < message.length && is_digit(message.bytes[length]))
			length++;
		if (length + 2 > message.length || message.bytes[0] != "*$"[line] ||
		    message.bytes[length] != '\r')
			return 0;
		message = after(message, length + 2);
	}
	return copy_in_capitals((struct message){ message.bytes, word_length(message) }, out);
}

/* Empty if the mark is not there. */
static struct message beyond(struct message message, const char *mark)
{
	while (message.length && !starts_with(message, mark))
		message = after(message, 1);
	return after(message, strlen(mark));
}

/* Drivers and ORMs put comments before it. */
static size_t sql_verb(struct message text, char *out)
{
	text.length = text.length < SQL_PREAMBLE_MAX ? text.length : SQL_PREAMBLE_MAX;
	for (;;) {
		if (starts_with(text, "/*"))
			text = beyond(after(text, 2), "*/");
		else if (starts_with(text, "--"))
			text = beyond(text, "\n");
		else if (text.length && (ends_word(text.bytes[0]) || text.bytes[0] == '('))
			text = after(text, 1);
		else
			break;
	}
	struct message verb = { text.bytes, 0 };
	while (verb.length < text.length && is_letter(text.bytes[verb.length]))
		verb.length++;
	bool is_whole = verb.length < text.length && !is_digit(text.bytes[verb.length]);
	return is_whole && verb.length >= 2 && verb.length <= WORD_MAX ? copy_in_capitals(verb, out)
	                                                               : 0;
}

/* A letter, a length of four bytes, and a body. */
static size_t postgres_statement(struct message message, char *out)
{
	static const struct message execute = { "EXECUTE", sizeof("EXECUTE") - 1 };
	struct message body = after(message, POSTGRES_HEAD_BYTES);
	const char *name_end = memchr(body.bytes, '\0', body.length);
	switch (message.bytes[0]) {
	case 'Q':
		return sql_verb(body, out);
	case 'P': /* Parse: the statement's name comes first */
		return name_end ? sql_verb(after(body, name_end + 1 - body.bytes), out) : 0;
	case 'B': /* Bind, to the unnamed portal: the statement was prepared earlier */
		return name_end == body.bytes ? copy_in_capitals(execute, out) : 0;
	default:
		return 0;
	}
}

/* What may be somebody's data is left out: numbers, tokens, addresses, escaped text. */
static bool is_id(struct message segment)
{
	size_t digits = 0;
	for (size_t i = 0; i < segment.length; i++) {
		char byte = segment.bytes[i];
		digits += is_digit(byte);
		if (!is_digit(byte) && !is_letter(byte) && byte != '-' && byte != '_' &&
		    byte != '.')
			return true;
	}
	return segment.length >= TOKEN_LENGTH_MIN ||
	       (digits &&
	        (is_digit(segment.bytes[0]) || digits > 2 || segment.length >= ID_LENGTH_MIN));
}

static size_t append_path(struct message path, char *out, size_t length)
{
	for (int segments = 0; starts_with(path, "/"); segments++) {
		path = after(path, 1);
		struct message segment = { path.bytes, 0 };
		while (segment.length < path.length &&
		       !strchr("/?#; \r\n", path.bytes[segment.length]))
			segment.length++;
		path = after(path, segment.length);
		if (is_id(segment))
			segment = (struct message){ "{id}", 4 };
		if (segments == SEGMENTS_MAX || length + 1 + segment.length >= PROTOCOL_TYPE_MAX)
			break;
		out[length++] = '/';
		memcpy(out + length, segment.bytes, segment.length);
		length += segment.length;
	}
	return length;
}

/* A proxy is sent the whole URL. */
static struct message without_origin(struct message target)
{
	if (!starts_with(target, "http://") && !starts_with(target, "https://"))
		return target;
	target = after(target, strlen("https://"));
	while (target.length && target.bytes[0] != '/' && !ends_word(target.bytes[0]))
		target = after(target, 1);
	return target;
}

static bool is_http_method(struct message word)
{
	static const char *const methods[] = { "GET",    "POST",  "PUT",    "HEAD",
		                               "DELETE", "PATCH", "OPTIONS" };
	for (size_t i = 0; i < sizeof(methods) / sizeof(*methods); i++) {
		if (word.length == strlen(methods[i]) && starts_with(word, methods[i]))
			return true;
	}
	return false;
}

static struct message first_word(struct message message)
{
	return (struct message){ message.bytes, word_length(message) };
}

static struct message http_path(struct message request, struct message method)
{
	return without_origin(after(request, method.length + 1));
}

enum protocol protocol_of(struct message request)
{
	if (request.length && request.bytes[0] == '*')
		return PROTOCOL_REDIS;
	if (request.length > POSTGRES_HEAD_BYTES && !request.bytes[1])
		return PROTOCOL_POSTGRES;
	struct message word = first_word(request);
	return is_http_method(word) && starts_with(http_path(request, word), "/") ? PROTOCOL_HTTP
	                                                                          : PROTOCOL_OTHER;
}

bool protocol_may_be_http(struct message request)
{
	return request.length && (unsigned char)(request.bytes[0] - 'A') < 26 &&
	       protocol_of(request) != PROTOCOL_POSTGRES;
}

bool protocol_may_be_midway(struct message message)
{
	return message.length > COMMAND_BYTES_MAX && protocol_of(message) == PROTOCOL_OTHER;
}

size_t protocol_type(struct message request, char out[static PROTOCOL_TYPE_MAX])
{
	enum protocol protocol = protocol_of(request);
	if (protocol == PROTOCOL_REDIS)
		return redis_command(request, out);
	if (protocol == PROTOCOL_POSTGRES)
		return postgres_statement(request, out);

	struct message word = first_word(request);
	memcpy(out, word.bytes, word.length);
	if (protocol != PROTOCOL_HTTP)
		return word.length;
	out[word.length] = ' ';
	return append_path(http_path(request, word), out, word.length + 1);
}

static bool is_traceparent_line(struct message line)
{
	static const char name[] = "traceparent:";
	for (size_t i = 0; i < strlen(name); i++) {
		if (i == line.length || (line.bytes[i] | 0x20) != name[i])
			return false;
	}
	return true;
}

bool protocol_traceparent(struct message request, struct traceparent *out)
{
	if (!is_http_method(first_word(request)))
		return false;
	request.length = request.length < HEADER_BYTES_MAX ? request.length : HEADER_BYTES_MAX;
	for (const char *end; (end = memchr(request.bytes, '\n', request.length));) {
		struct message line = { request.bytes, end - request.bytes };
		line.length -= line.length && end[-1] == '\r';
		request = after(request, end + 1 - request.bytes);
		if (!line.length)
			return false;
		if (!is_traceparent_line(line))
			continue;
		char value[2 * TRACEPARENT_LENGTH] = "";
		line = after(line, strlen("traceparent:"));
		memcpy(value, line.bytes,
		       line.length < sizeof(value) ? line.length : sizeof(value) - 1);
		return traceparent_parse(value, out);
	}
	return false;
}

bool protocol_is_failure(struct message reply)
{
	return starts_with(reply, "HTTP/1.1 5") || starts_with(reply, "HTTP/1.0 5");
}

bool protocol_is_go_ahead(struct message reply)
{
	return starts_with(reply, "HTTP/1.1 100 ");
}

/* A record of a handshake or of data. */
bool protocol_is_tls(struct message message)
{
	return message.length >= 3 && (message.bytes[0] == 0x16 || message.bytes[0] == 0x17) &&
	       message.bytes[1] == 3 && (unsigned char)message.bytes[2] <= 4;
}

bool protocol_is_multiplexed(struct message first)
{
	return starts_with(first, "PRI * HTTP/2.0");
}
