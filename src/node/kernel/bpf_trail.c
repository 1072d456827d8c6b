#include "node/kernel/bpf_trail.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "inject/trail.h"

static void log_program(const char *event, const struct bpf_program *program)
{
	int fd = bpf_program__fd(program);
	struct audit_entry entry;
	if (fd < 0 || !audit_begin(&entry, event, NULL))
		return;
	struct bpf_prog_info info = { 0 };
	bpf_obj_get_info_by_fd(fd, &info, &(uint32_t){ sizeof(info) });
	json_write_string(&entry.json, "program", bpf_program__name(program));
	json_write_string(&entry.json, "section", bpf_program__section_name(program));
	json_write_int(&entry.json, "id", info.id);
	audit_write_bytes(&entry.json, "tag", info.tag, sizeof(info.tag));
	audit_end(&entry);
}

void bpf_trail_object(const char *event, const struct bpf_object *object)
{
	if (!object)
		return;
	struct bpf_program *program = NULL;
	bpf_object__for_each_program(program, object)
		log_program(event, program);
}

void bpf_trail_attach(const struct bpf_program *program)
{
	log_program("bpf_attach", program);
}

void bpf_trail_detach_all(size_t link_count)
{
	struct audit_entry entry;
	if (!link_count || !audit_begin(&entry, "bpf_detach", NULL))
		return;
	json_write_int(&entry.json, "links", (int64_t)link_count);
	audit_end(&entry);
}

void bpf_trail_process(const char *event, pid_t pid)
{
	if (!audit_is_on())
		return;
	struct audit_process process = trail_identify(pid);
	struct audit_entry entry;
	audit_begin(&entry, event, &process);
	audit_end(&entry);
}

void bpf_list_programs(const char *start, const char *end, program_names *out)
{
	libbpf_set_print(NULL);
	struct bpf_object *object = bpf_object__open_mem(start, end - start, NULL);
	if (!object)
		return;
	struct bpf_program *program = NULL;
	bpf_object__for_each_program(program, object)
		vec_push(out,
		         (struct program_name){ symbol_of(bpf_program__name(program)),
		                                symbol_of(bpf_program__section_name(program)) });
	bpf_object__close(object);
}
