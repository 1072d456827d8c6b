#include "trace/critical_path.h"

/* A span that the walk is inside. Its children that remain are the end of path->children. */
struct path_frame {
	int64_t start_ns, cursor_ns;
	size_t first_child;
	uint32_t span;
	uint32_t later_child; /* the child that the walk came out of last */
};

/* The walk takes children from the back. Of those that end together, an instant comes off first, so
 * that it hides none of the others, and then the one that started first. */
int path_child_compare(const void *left, const void *right)
{
	const struct path_child *a = left;
	const struct path_child *b = right;
	bool a_is_instant = a->start_ns == a->end_ns;
	bool b_is_instant = b->start_ns == b->end_ns;
	if (a->end_ns != b->end_ns)
		return COMPARE(a->end_ns, b->end_ns);
	if (a_is_instant != b_is_instant)
		return COMPARE(a_is_instant, b_is_instant);
	if (a->start_ns != b->start_ns)
		return COMPARE(b->start_ns, a->start_ns);
	return COMPARE(a->span, b->span);
}

bool critical_path_awaits(const struct span *span, int64_t start_ns, int64_t end_ns)
{
	if (span->flags & (SPAN_ASYNC | SPAN_UNTIMED))
		return false;
	if (span->start_ns == span->end_ns)
		return span->start_ns >= start_ns && span->end_ns <= end_ns;
	return span->start_ns < end_ns && span->end_ns > start_ns;
}

static void enter(struct critical_path *path, const struct trace *trace, struct path_child parent)
{
	size_t first = path->children.count;
	span_for_each_child(child, trace, parent.span) {
		const struct span *span = &trace->spans[child];
		if (!critical_path_awaits(span, parent.start_ns, parent.end_ns) ||
		    (path->stays_out_of_kernel && (span->flags & SPAN_KERNEL)))
			continue;
		struct path_child clipped = {
			.start_ns = MAX(span->start_ns, parent.start_ns),
			.end_ns = MIN(span->end_ns, parent.end_ns),
			.span = child,
		};
		vec_push(&path->children, clipped);
	}
	if (path->children.count > first + 1)
		array_sort(path->children.items + first, path->children.count - first,
		           sizeof(struct path_child), path_child_compare);

	struct path_frame frame = {
		.start_ns = parent.start_ns,
		.cursor_ns = parent.end_ns,
		.first_child = first,
		.span = parent.span,
		.later_child = SPAN_NONE,
	};
	vec_push(&path->frames, frame);
}

static void skip_last_child(struct critical_path *path)
{
	vec_push(&path->skipped, path->children.items[--path->children.count]);
}

/* Timing is in doubt where the last two children to finish ran side by side. */
static void consult_oracle(struct critical_path *path, const struct trace *trace,
                           const struct path_frame *frame)
{
	const struct path_child *children = path->children.items + frame->first_child;
	size_t count = path->children.count - frame->first_child;
	if (!path->oracle || frame->later_child == SPAN_NONE || count < 2 ||
	    children[count - 2].end_ns <= children[count - 1].start_ns)
		return;
	size_t chosen = path->oracle->choose(path->oracle->context, trace, frame->later_child,
	                                     children, count);
	while (path->children.count > frame->first_child + chosen + 1)
		skip_last_child(path);
}

/* Takes the child that finished last at or before the frame's cursor. */
static bool take_child(struct critical_path *path, const struct trace *trace,
                       const struct path_frame *frame, struct path_child *out)
{
	while (path->children.count > frame->first_child &&
	       vec_last(&path->children)->end_ns > frame->cursor_ns)
		skip_last_child(path);
	if (path->children.count == frame->first_child)
		return false;
	consult_oracle(path, trace, frame);
	*out = path->children.items[--path->children.count];
	return true;
}

static void reverse(struct segment *segments, size_t count)
{
	for (size_t i = 0; i < count / 2; i++) {
		struct segment swapped = segments[i];
		segments[i] = segments[count - 1 - i];
		segments[count - 1 - i] = swapped;
	}
}

static void walk(struct critical_path *path, const struct trace *trace, struct path_child top,
                 uint32_t branch)
{
	size_t first_segment = path->segments.count;
	enter(path, trace, top);
	while (path->frames.count) {
		struct path_frame *frame = vec_last(&path->frames);
		struct path_child child = { 0 };
		bool has_child = take_child(path, trace, frame, &child);
		int64_t start_ns = has_child ? child.end_ns : frame->start_ns;
		struct segment segment = {
			.start_ns = start_ns,
			.duration_ns = frame->cursor_ns - start_ns,
			.span = frame->span,
			.after = has_child ? child.span : SPAN_NONE,
			.before = frame->later_child,
			.branch = branch,
		};
		vec_push(&path->segments, segment);

		if (has_child) {
			frame->cursor_ns = child.start_ns;
			frame->later_child = child.span;
			enter(path, trace, child);
		} else {
			path->frames.count--;
		}
	}
	reverse(path->segments.items + first_segment, path->segments.count - first_segment);
}

void critical_path_find(struct critical_path *path, const struct trace *trace, uint32_t root)
{
	const struct span *span = &trace->spans[root];
	path->segments.count = 0;
	path->skipped.count = 0;
	walk(path, trace, (struct path_child){ span->start_ns, span->end_ns, root }, 0);
}

void critical_path_add_side_branches(struct critical_path *path, const struct trace *trace)
{
	/* A side branch may skip branches of its own, which lengthens the list. */
	for (size_t i = 0; i < path->skipped.count; i++)
		walk(path, trace, path->skipped.items[i], i + 1);
	path->skipped.count = 0;
}

void critical_path_free(struct critical_path *path)
{
	vec_free(&path->segments);
	vec_free(&path->frames);
	vec_free(&path->children);
	vec_free(&path->skipped);
}
