#include "formats/bounds.h"
#include "formats/json/envelope.h"
#include "formats/json/repair.h"
#include "formats/json/scan.h"

/* What a container's unfinished members are worth. */
enum hold {
	HOLD_NOTHING,  /* it counts only when whole */
	HOLD_WHOLE,    /* its whole members count: a list of spans */
	HOLD_BRANCHES, /* and so do those of the containers in it that lead to spans */
};

struct salvage {
	struct {
		char closer;
		enum hold hold;
	} open[JSON_MAX_DEPTH];
	size_t depth;
	size_t cut, cut_depth; /* the last place where the text may end */
	bool has_list;
};

static enum hold hold_of_key(struct slice key)
{
	if (envelope_inner_level(LEVEL_DOCUMENT, key) ||
	    envelope_inner_level(LEVEL_RESOURCE_SPANS, key) || slice_is(key, "children"))
		return HOLD_BRANCHES;
	return slice_is(key, "spans") || slice_is(key, "processes") ? HOLD_WHOLE : HOLD_NOTHING;
}

static void allow_cut(struct salvage *salvage, size_t at)
{
	if (salvage->depth && salvage->open[salvage->depth - 1].hold != HOLD_NOTHING) {
		salvage->cut = at;
		salvage->cut_depth = salvage->depth;
	}
}

static void enter(struct salvage *salvage, char bracket, struct slice key, size_t after)
{
	size_t depth = salvage->depth++;
	bool is_member = depth && salvage->open[depth - 1].closer == '}';
	enum hold hold = HOLD_NOTHING;
	if (!depth || salvage->open[depth - 1].hold == HOLD_BRANCHES)
		hold = is_member ? hold_of_key(key) : HOLD_BRANCHES;

	salvage->open[depth].closer = bracket == '{' ? '}' : ']';
	salvage->open[depth].hold = hold;
	if (is_member && hold != HOLD_NOTHING) {
		salvage->has_list = true;
		allow_cut(salvage, after);
	}
}

bool json_salvage(struct buffer *out, struct slice text)
{
	struct salvage salvage = { 0 };
	struct slice last_string = { 0 };
	for (size_t at = 0; at < text.length; at++) {
		char byte = text.data[at];
		if (byte == '"') {
			size_t end = json_string_end(text, at + 1);
			last_string = slice_range(text, at + 1, end);
			at = end;
		} else if (byte == '{' || byte == '[') {
			if (salvage.depth == JSON_MAX_DEPTH)
				return false;
			enter(&salvage, byte, last_string, at + 1);
		} else if ((byte == '}' || byte == ']') && salvage.depth) {
			salvage.depth--;
			allow_cut(&salvage, at + 1);
		} else if (byte == ',') {
			allow_cut(&salvage, at);
		}
	}

	if (salvage.has_list) {
		buffer_append(out, slice_range(text, 0, salvage.cut));
		for (size_t depth = salvage.cut_depth; depth > 0; depth--)
			buffer_append_char(out, salvage.open[depth - 1].closer);
	}
	return true;
}
