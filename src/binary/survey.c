#include "binary/survey.h"

#include "binary/slots.h"

static uint8_t *marks_at(const struct module *module, uint64_t address)
{
	const struct segment *segment = elf_segment_at(&module->file, address);
	if (!segment || !segment->is_code)
		return NULL;
	return &module->survey->marks[segment->offset + (address - segment->address)];
}

uint8_t survey_marks(const struct module *module, uint64_t address)
{
	const uint8_t *marks = marks_at(module, address);
	return marks ? *marks : 0;
}

void survey_mark(struct module *module, uint64_t address, uint8_t marks)
{
	uint8_t *place = marks_at(module, address);
	if (place)
		*place |= marks;
}

struct facts *survey_facts(const struct module *module, const struct function *function)
{
	return &module->survey->facts[function->whole - module->functions.items];
}

uint64_t survey_previous(const struct module *module, const struct function *function,
                         uint64_t address)
{
	while (address > function->start)
		if (survey_marks(module, --address) & MARK_INSTRUCTION)
			return address;
	return 0;
}

/* A function, or the code between two. */
struct stretch {
	struct module *module;
	const struct function *function;
	struct facts *facts;
	uint64_t start;
	struct slice code;
};

static bool is_within(const struct stretch *stretch, uint64_t address)
{
	if (address - stretch->start < stretch->code.length)
		return true;
	const struct function *other = module_function_at(stretch->module, address);
	return other && stretch->function && other->whole == stretch->function->whole;
}

static void note_reference(const struct stretch *stretch, const struct instruction *instruction)
{
	struct module *module = stretch->module;
	uint64_t address = instruction->reference;
	const struct function *home =
		marks_at(module, address) ? module_function_at(module, address) : NULL;
	if (!instruction->takes_address) {
		if (home)
			survey_facts(module, home)->is_undecodable = true; /* it holds data */
		return;
	}
	vec_push(&module->survey->taken, address);
	if (home && address != home->start)
		survey_facts(module, home)->computes_labels = true;
	if (slot_is_tls_descriptor(module, address))
		stretch->facts->uses_tls_descriptor = true;
}

static void note_transfer(const struct stretch *stretch, uint64_t address,
                          const struct instruction *instruction)
{
	struct module *module = stretch->module;
	uint64_t target = instruction->target;
	bool is_call = instruction->kind == INSTRUCTION_CALL;
	bool is_inward = target && is_within(stretch, target);
	if (target)
		survey_mark(module, target,
		            MARK_ENTERED | (is_inward && !is_call ? MARK_LOOP_HEAD : 0));
	else if (!is_call)
		stretch->facts->has_indirect_jump = true;
	if (is_call && is_inward && stretch->function && target != stretch->function->whole->start)
		stretch->facts->calls_own_middle = true;
	if (is_call || (stretch->function && !is_inward))
		vec_push(&module->survey->transfers,
		         (struct transfer){ address, *instruction, stretch->function });
}

static void note_instruction(const struct stretch *stretch, uint64_t address,
                             const struct instruction *instruction)
{
	struct module *module = stretch->module;
	enum instruction_kind kind = instruction->kind;
	if (kind == INSTRUCTION_CALL || kind == INSTRUCTION_JUMP || instruction->target)
		note_transfer(stretch, address, instruction);
	if (kind == INSTRUCTION_ALIEN)
		stretch->facts->is_undecodable = true;
	if (instruction->reference)
		note_reference(stretch, instruction);
	if (instruction->constant && module->file.header.e_type == ET_EXEC)
		vec_push(&module->survey->taken, instruction->constant);
}

/* A jump into the middle of an instruction shows that the decoding has gone wrong. */
static bool is_out_of_step(struct slice code, const uint8_t *marks)
{
	for (size_t i = 1; i < code.length; i++)
		if ((marks[i] & (MARK_LOOP_HEAD | MARK_INSTRUCTION)) == MARK_LOOP_HEAD &&
		    !((marks[i - 1] & MARK_INSTRUCTION) &&
		      byte_is_skippable_prefix(code.data[i - 1])))
			return true;
	return false;
}

/* Goes on past what it cannot decode: the jumps after that may still enter other functions. */
static void decode_stretch(const struct stretch *stretch)
{
	uint8_t *marks = marks_at(stretch->module, stretch->start);
	if (!marks)
		return;
	for (size_t offset = 0; offset < stretch->code.length;) {
		struct slice rest = slice_range(stretch->code, offset, stretch->code.length);
		struct instruction instruction;
		if (!instruction_decode(rest, stretch->start + offset, &instruction)) {
			stretch->facts->is_undecodable = true;
			offset++;
			continue;
		}
		marks[offset] |= MARK_INSTRUCTION;
		note_instruction(stretch, stretch->start + offset, &instruction);
		offset += instruction.length;
	}
	if (is_out_of_step(stretch->code, marks))
		stretch->facts->is_undecodable = true;
}

static void decode_gap(struct module *module, uint64_t start, uint64_t end)
{
	struct facts ignored = { 0 };
	struct slice code = module_code(module, start);
	code.length = MIN(code.length, end - start);
	decode_stretch(&(struct stretch){ module, NULL, &ignored, start, code });
}

static void decode_gaps(struct module *module, const Elf64_Shdr *section)
{
	uint64_t next = section->sh_addr, end = section->sh_addr + section->sh_size;
	vec_for_each(function, &module->functions) {
		if (function->start > next && function->start < end)
			decode_gap(module, next, function->start);
		if (function->start < end)
			next = MAX(next, function->end);
	}
	if (next < end)
		decode_gap(module, next, end);
}

void survey_module(struct module *module)
{
	size_t function_count;
	module_functions(module, &function_count);
	size_t code_end = 0;
	vec_for_each(segment, &module->file.segments)
		if (segment->is_code)
			code_end = MAX(code_end, segment->offset + segment->bytes.length);
	module->survey = NEW(struct survey, 1);
	module->survey->marks = NEW(uint8_t, code_end);
	module->survey->facts = NEW(struct facts, function_count);
	if (!module_is_decodable(module))
		return;

	vec_for_each(function, &module->functions) {
		survey_mark(module, function->start, MARK_ENTERED);
		decode_stretch(&(struct stretch){ module, function, survey_facts(module, function),
		                                  function->start,
		                                  function_code(module, function) });
	}
	vec_for_each(section, &module->file.sections)
		if ((section->header.sh_flags & SHF_EXECINSTR) && !section_is_stubs(section))
			decode_gaps(module, &section->header);
	entrances_mark(module);
}

void survey_free(struct survey *survey)
{
	if (!survey)
		return;
	free(survey->marks);
	free(survey->facts);
	vec_free(&survey->transfers);
	vec_free(&survey->taken);
	vec_free(&survey->sites);
	map_free(&survey->call_by_end);
	free(survey);
}
