#include "inject/edits.h"

#include <unistd.h>

#include "binary/x86_64/detour.h"
#include "inject/freeze.h"
#include "inject/target_dismissal.h"
#include "inject/trail.h"
#include "inject/x86_64/system_calls.h"

#define WRITING_NS_PER_STOP NS_PER_MS
#define REST_BETWEEN_STOPS_NS NS_PER_MS
#define BLOCKED_ROUNDS_MAX 5
#define STACK_SCAN_BYTES (128 << 10)

struct editor {
	struct target *target;
	edit_list *edits;
	size_t first_placing; /* from there on, they are in order of address */
	size_t next;
	uint64_t *stack;
};

static bool code_is(const struct target *target, uint64_t address, const void *bytes, size_t size)
{
	uint8_t code[WIRE_WINDOW_MAX];
	return target_read(target, address, code, size) == 0 && memcmp(code, bytes, size) == 0;
}

bool slot_is_in_place(const struct target *target, const struct wire_slot *slot)
{
	uint8_t jump[DETOUR_JUMP_BYTES];
	return detour_patch(jump, slot->address, slot->detour) &&
	       code_is(target, slot->address, jump, sizeof(jump));
}

bool slot_is_intact(const struct target *target, const struct wire_slot *slot)
{
	return code_is(target, slot->address, slot->original, slot->length);
}

/* The one place where a program's own code is written. */
static bool rewrite(const struct target *target, const struct wire_slot *slot, const uint8_t *bytes)
{
	uint8_t before[DETOUR_JUMP_BYTES];
	if (target_read(target, slot->address, before, sizeof(before)) ||
	    target_write(target, slot->address, bytes, sizeof(before)))
		return false;
	trail_note_write(target, slot, before, bytes);
	return true;
}

static bool restore(const struct target *target, const struct wire_slot *slot)
{
	return !slot_is_in_place(target, slot) || rewrite(target, slot, slot->original);
}

/* Asked at the last moment, since we may have been stopped for any time after planning this. */
static bool may_place(const struct target *target)
{
	return !audit_has_failed() && !target_read_dismissal(target).by_pid;
}

static bool place(const struct target *target, const struct wire_slot *slot)
{
	uint8_t jump[DETOUR_JUMP_BYTES];
	return may_place(target) && detour_patch(jump, slot->address, slot->detour) &&
	       slot_is_intact(target, slot) && rewrite(target, slot, jump);
}

/* A direct call or jump, which no thread can be inside. */
static bool is_one_instruction(const struct wire_slot *slot)
{
	return slot->original[0] == 0xe8 || slot->original[0] == 0xe9;
}

static int compare_with_pc(const void *key, const void *element)
{
	uint64_t pc = *(const uint64_t *)key;
	uint64_t address = ((const struct edit *)element)->slot->address;
	return pc <= address ? -1 : pc >= address + DETOUR_JUMP_BYTES;
}

static void block_around(const struct editor *editor, uint64_t pc)
{
	struct edit *first = &editor->edits->items[editor->first_placing];
	const struct edit *last = vec_last(editor->edits);
	if (compare_with_pc(&pc, first) < 0 || compare_with_pc(&pc, last) > 0)
		return;
	struct edit *edit = bsearch(&pc, first, last - first + 1, sizeof(*edit), compare_with_pc);
	if (edit && !is_one_instruction(edit->slot))
		edit->is_blocked = true;
}

/* Any word on the stack may be the pc that a signal handler will return to. */
static void block_for_thread(const struct editor *editor, const struct tracee *thread)
{
	struct registers restarted = system_call_restarted(&thread->registers);
	block_around(editor, registers_pc(&thread->registers));
	block_around(editor, registers_pc(&restarted));
	uint64_t sp = registers_sp(&thread->registers) & -sizeof(uint64_t);
	const struct mapping *stack = maps_at(&editor->target->maps, sp);
	size_t wanted = stack ? MIN(stack->end - sp, STACK_SCAN_BYTES) : STACK_SCAN_BYTES;
	ssize_t length = pread(editor->target->memory_fd, editor->stack, wanted, (off_t)sp);
	for (ssize_t i = 0; i < length / (ssize_t)sizeof(uint64_t); i++)
		block_around(editor, editor->stack[i]);
}

static void find_blocked(const struct editor *editor, const tracee_list *threads)
{
	vec_for_each(edit, editor->edits)
		edit->is_blocked = false;
	vec_for_each(thread, threads)
		block_for_thread(editor, thread);
}

static int edit_some(const tracee_list *threads, void *context)
{
	struct editor *editor = context;
	bool knows_blocked = false;
	int64_t deadline_ns = monotonic_ns() + WRITING_NS_PER_STOP;
	do {
		struct edit *edit = &editor->edits->items[editor->next++];
		if (edit->is_settled)
			continue;
		if (edit->places && !is_one_instruction(edit->slot) && !knows_blocked) {
			find_blocked(editor, threads);
			knows_blocked = true;
			deadline_ns = monotonic_ns() + WRITING_NS_PER_STOP;
		}
		if (edit->is_blocked)
			continue;
		edit->is_settled = true;
		edit->is_done = (edit->places ? place : restore)(editor->target, edit->slot);
	} while (editor->next < editor->edits->count && monotonic_ns() < deadline_ns);
	return 0;
}

static bool skip_settled(struct editor *editor)
{
	while (editor->next < editor->edits->count && editor->edits->items[editor->next].is_settled)
		editor->next++;
	return editor->next < editor->edits->count;
}

static int compare_edits(const void *left, const void *right)
{
	const struct edit *a = left, *b = right;
	if (a->places != b->places)
		return COMPARE(a->places, b->places);
	return COMPARE(a->slot->address, b->slot->address);
}

int edits_apply(struct target *target, edit_list *edits, struct error *err)
{
	vec_sort(edits, compare_edits);
	struct editor editor = { target, edits, .stack = memory_resize(NULL, STACK_SCAN_BYTES, 1) };
	vec_for_each(edit, edits)
		editor.first_placing += !edit->places;
	int status = 0;
	size_t stops = 0;
	for (size_t round = 0; round < BLOCKED_ROUNDS_MAX; round++) {
		for (editor.next = 0; !status && skip_settled(&editor);) {
			if (stops++)
				sleep_ns(REST_BETWEEN_STOPS_NS);
			status = freeze_run(target, edit_some, &editor, err);
		}
	}
	free(editor.stack);
	return status;
}
