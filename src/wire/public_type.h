/* The type of a request whose text may hold values. Only a word from a fixed list is kept, so
 * nothing that a client made up can be in it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define WIRE_PUBLIC_WORD_BYTES 16
#define WIRE_PUBLIC_TYPE_MAX (WIRE_PUBLIC_WORD_BYTES + sizeof(" port 65535"))

static inline int wire_compare_words(const void *left, const void *right)
{
	return memcmp(left, right, WIRE_PUBLIC_WORD_BYTES);
}

/* The commands of HTTP, Redis, memcached, SQL, mail and NATS, in any case. */
static inline bool wire_word_is_public(const char *word, size_t length)
{
	/* In order, for the search. */
	/* clang-format off */
	static const char words[][WIRE_PUBLIC_WORD_BYTES] = {
		"ADD", "APPEND", "AUTH", "BEGIN", "BGREWRITEAOF", "BGSAVE", "BITCOUNT", "BLPOP",
		"BRPOP", "CAS", "CLIENT", "CLUSTER", "COMMAND", "COMMIT", "CONFIG", "CONNECT",
		"COPY", "DATA", "DBSIZE", "DEBUG", "DECR", "DECRBY", "DEL", "DELETE", "DISCARD",
		"DUMP", "ECHO", "EHLO", "END", "EVAL", "EVALSHA", "EXEC", "EXECUTE", "EXISTS",
		"EXPIRE", "FCALL", "FETCH", "FLUSH", "FLUSHALL", "FLUSHDB", "FLUSH_ALL", "GAT",
		"GET", "GETDEL", "GETEX", "GETRANGE", "GETS", "GETSET", "HDEL", "HEAD", "HELLO",
		"HELO", "HEXISTS", "HGET", "HGETALL", "HINCRBY", "HKEYS", "HLEN", "HMGET", "HMSET",
		"HSCAN", "HSET", "HVALS", "INCR", "INCRBY", "INFO", "INSERT", "KEYS", "LINDEX",
		"LIST", "LLEN", "LPOP", "LPUSH", "LRANGE", "LREM", "LSET", "LTRIM", "MAIL", "MGET",
		"MSET", "MULTI", "NOOP", "OPTIONS", "PATCH", "PEXPIRE", "PFADD", "PFCOUNT", "PING",
		"POST", "PREPEND", "PUB", "PUBLISH", "PUT", "QUERY", "QUIT", "RCPT", "READ",
		"RENAME", "REPLACE", "RESTORE", "ROLLBACK", "RPOP", "RPUSH", "SADD", "SAVE", "SCAN",
		"SCARD", "SCRIPT", "SDIFF", "SEARCH", "SELECT", "SET", "SETEX", "SETNX", "SINTER",
		"SISMEMBER", "SMEMBERS", "SORT", "SPOP", "SREM", "SSCAN", "STATS", "STORE", "SUB",
		"SUBSCRIBE", "SUNION", "SYNC", "TOUCH", "TRACE", "TTL", "TYPE", "UNLINK", "UPDATE",
		"VERSION", "WAIT", "WATCH", "WITH", "WRITE", "XACK", "XADD", "XRANGE", "XREAD",
		"XREADGROUP", "ZADD", "ZCARD", "ZINCRBY", "ZPOPMIN", "ZRANGE", "ZRANGEBYSCORE",
		"ZRANK", "ZREM", "ZREVRANGE", "ZSCAN", "ZSCORE", "ZUNIONSTORE",
	};
	/* clang-format on */
	char capitals[WIRE_PUBLIC_WORD_BYTES] = "";
	if (length >= sizeof(capitals))
		return false;
	for (size_t i = 0; i < length; i++)
		capitals[i] = word[i] >= 'a' && word[i] <= 'z' ? word[i] - 'a' + 'A' : word[i];
	return bsearch(capitals, words, sizeof(words) / sizeof(*words), sizeof(*words),
	               wire_compare_words);
}

/* "port 8080", or "message" without one. Returns the length. */
static inline size_t wire_type_of_port(uint16_t port, char *out)
{
	if (!port)
		return stpcpy(out, "message") - out;
	char *end = stpcpy(out, "port ");
	for (unsigned unit = 10000; unit; unit /= 10) {
		if (port >= unit)
			*end++ = (char)('0' + port / unit % 10);
	}
	return end - out;
}

/* Rewrites a type that was made from a message: "GET /users/ann" becomes "GET port 8080", and
 * "HSET" stays. Returns the new length, which is 0 if nothing may stay. */
static inline size_t wire_public_type(char type[static WIRE_PUBLIC_TYPE_MAX], size_t length,
                                      uint16_t port)
{
	const char *space = memchr(type, ' ', length);
	size_t word = space ? (size_t)(space - type) : length;
	if (!wire_word_is_public(type, word))
		return 0;
	return space && port ? word + 1 + wire_type_of_port(port, type + word + 1) : word;
}
