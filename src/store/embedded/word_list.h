/* A stored list of 32-bit words: slice_hash() of them, and then the words, all little-endian. */
#pragma once

#include "store/codec/columns.h"

static inline void word_append(struct buffer *words, uint32_t word)
{
	word = htole32(word);
	memcpy(column_room(words, sizeof(word)), &word, sizeof(word));
	words->length += sizeof(word);
}

/* The list is the caller's, and the words are freed. */
static inline struct buffer word_list_finish(struct buffer *words)
{
	struct buffer list = { 0 };
	column_put_word(&list, slice_hash(buffer_slice(words)));
	buffer_append(&list, buffer_slice(words));
	buffer_free(words);
	return list;
}

/* False if it is damaged. */
static inline bool word_list_open(struct slice list, struct slice *out_words)
{
	struct column source = { .rest = list };
	uint64_t checksum = column_take_word(&source);
	*out_words = source.rest;
	return !source.is_overrun && checksum == slice_hash(source.rest);
}

static inline size_t word_count(struct slice words)
{
	return words.length / sizeof(uint32_t);
}

static inline uint32_t word_at(struct slice words, size_t index)
{
	uint32_t word = 0;
	memcpy(&word, words.data + index * sizeof(word), sizeof(word));
	return le32toh(word);
}
