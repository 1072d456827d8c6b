#include "formats/json/scan.h"

#include "base/memory.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define CASE_BIT 0x20 /* all that tells [ from {, and ] from } */

/* A bit for each byte of a block. */
struct masks {
	uint64_t quotes, backslashes, openers, closers, line_ends;
};

/* Each bit becomes the parity of the bits up to it: 1 from an opening quote to its closing one. */
ALWAYS_INLINE uint64_t prefix_parity(uint64_t bits)
{
	bits ^= bits << 1;
	bits ^= bits << 2;
	bits ^= bits << 4;
	bits ^= bits << 8;
	bits ^= bits << 16;
	return bits ^ bits << 32;
}

/* The bytes that a backslash escapes, among the first `length`. */
ALWAYS_INLINE uint64_t find_escaped(struct json_scan *scan, uint64_t backslashes, size_t length)
{
	uint64_t escaped = scan->after_backslash;
	scan->after_backslash = false;
	for (backslashes &= ~escaped; backslashes;) {
		uint64_t first = backslashes & -backslashes;
		escaped |= first << 1;
		backslashes &= ~(first | first << 1);
		scan->after_backslash = first >> (length - 1);
	}
	return escaped;
}

/* Returns how many bytes of the block it takes to close the value, or 0 if it stays open. */
ALWAYS_INLINE size_t follow_depth(struct json_scan *scan, uint64_t openers, uint64_t closers)
{
	int64_t closer_count = __builtin_popcountll(closers);
	if (closer_count >= scan->depth) {
		int64_t depth = scan->depth;
		for (uint64_t rest = closers; rest; rest &= rest - 1) {
			uint64_t before = (rest & -rest) - 1;
			if (--depth + __builtin_popcountll(openers & before) == 0)
				return __builtin_ctzll(rest) + 1;
		}
	}
	scan->depth += __builtin_popcountll(openers) - closer_count;
	return 0;
}

/* Takes in the first `length` bytes of a block, and returns whether the value closed in them. */
ALWAYS_INLINE bool advance(struct json_scan *scan, struct masks masks, size_t length)
{
	uint64_t valid = UINT64_MAX >> (JSON_SCAN_BLOCK - length);
	uint64_t quotes = masks.quotes & valid;
	if (masks.backslashes || scan->after_backslash)
		quotes &= ~find_escaped(scan, masks.backslashes & valid, length);
	uint64_t in_string = prefix_parity(quotes) ^ -(uint64_t)scan->in_string;
	scan->in_string = in_string >> 63;

	uint64_t outside = valid & ~in_string;
	size_t closed_after = follow_depth(scan, masks.openers & outside, masks.closers & outside);
	scan->offset += closed_after ? closed_after : length;
	return closed_after;
}

ALWAYS_INLINE enum json_scan_stop scan_with(struct masks classify(const char *),
                                            struct json_scan *saved, struct slice text)
{
	struct json_scan scan = *saved; /* so that it can stay in registers */
	enum json_scan_stop stop = JSON_SCAN_STARVED;
	while (stop == JSON_SCAN_STARVED && scan.offset < text.length) {
		const char *block = text.data + scan.offset;
		size_t available = text.length - scan.offset;
		struct masks masks = classify(block);
		if (available >= JSON_SCAN_BLOCK && !masks.line_ends) {
			if (advance(&scan, masks, JSON_SCAN_BLOCK))
				stop = JSON_SCAN_CLOSED;
			continue;
		}

		/* A line end is taken in only once the byte after it is known. */
		size_t length = MIN(available, JSON_SCAN_BLOCK);
		length -= block[length - 1] == '\n';
		if (!length)
			break;
		uint64_t new_lines = masks.line_ends << 1 & masks.openers &
		                     UINT64_MAX >> (JSON_SCAN_BLOCK - length);
		if (advance(&scan, masks, new_lines ? (size_t)__builtin_ctzll(new_lines) : length))
			stop = JSON_SCAN_CLOSED;
		else if (new_lines)
			stop = JSON_SCAN_NEW_LINE;
	}
	*saved = scan;
	return stop;
}

/* A bit for each of the word's eight bytes that equals `byte`. */
ALWAYS_INLINE uint64_t match_in_word(uint64_t word, char byte)
{
	const uint64_t low_bits = 0x7f7f7f7f7f7f7f7f;
	uint64_t difference = word ^ 0x0101010101010101 * (uint64_t)byte;
	uint64_t is_zero = ~(((difference & low_bits) + low_bits) | difference | low_bits);
	return (is_zero >> 7) * 0x0102040810204080 >> 56;
}

ALWAYS_INLINE struct masks classify_portable(const char *block)
{
	struct masks masks = { 0 };
	for (size_t i = 0; i < JSON_SCAN_BLOCK; i += sizeof(uint64_t)) {
		uint64_t word = 0;
		memcpy(&word, block + i, sizeof(word));
		word = le64toh(word);
		uint64_t folded = word | 0x0101010101010101 * CASE_BIT;
		masks.quotes |= match_in_word(word, '"') << i;
		masks.backslashes |= match_in_word(word, '\\') << i;
		masks.openers |= match_in_word(folded, '{') << i;
		masks.closers |= match_in_word(folded, '}') << i;
		masks.line_ends |= match_in_word(word, '\n') << i;
	}
	return masks;
}

enum json_scan_stop json_scan_portable(struct json_scan *scan, struct slice text)
{
	return scan_with(classify_portable, scan, text);
}

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2,popcnt")))

AVX2 ALWAYS_INLINE uint64_t match_in_vectors(__m256i low, __m256i high, char byte)
{
	__m256i wanted = _mm256_set1_epi8(byte);
	uint64_t low_bits = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(low, wanted));
	uint64_t high_bits = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(high, wanted));
	return low_bits | high_bits << 32;
}

AVX2 ALWAYS_INLINE struct masks classify_avx2(const char *block)
{
	__m256i low = _mm256_loadu_si256((const __m256i *)block);
	__m256i high = _mm256_loadu_si256((const __m256i *)block + 1);
	__m256i folded_low = _mm256_or_si256(low, _mm256_set1_epi8(CASE_BIT));
	__m256i folded_high = _mm256_or_si256(high, _mm256_set1_epi8(CASE_BIT));
	return (struct masks){
		.quotes = match_in_vectors(low, high, '"'),
		.backslashes = match_in_vectors(low, high, '\\'),
		.openers = match_in_vectors(folded_low, folded_high, '{'),
		.closers = match_in_vectors(folded_low, folded_high, '}'),
		.line_ends = match_in_vectors(low, high, '\n'),
	};
}

AVX2 static enum json_scan_stop scan_avx2(struct json_scan *scan, struct slice text)
{
	return scan_with(classify_avx2, scan, text);
}
#endif

enum json_scan_stop json_scan(struct json_scan *scan, struct slice text)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx2"))
		return scan_avx2(scan, text);
#endif
	return json_scan_portable(scan, text);
}

size_t json_string_end(struct slice text, size_t at)
{
	while (at < text.length && text.data[at] != '"')
		at += text.data[at] == '\\' ? 2 : 1;
	return MIN(at, text.length);
}

bool json_opens_document(struct slice text)
{
	if (!text.length || (text.data[0] != '{' && text.data[0] != '['))
		return false;
	struct slice rest = slice_trim(slice_range(text, 1, text.length));
	const char *may_follow = text.data[0] == '{' ? "\"}" : "{[]";
	return !rest.length || (rest.data[0] && strchr(may_follow, rest.data[0]));
}
