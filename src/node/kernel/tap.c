#include "node/kernel/tap.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <stdio.h>
#include <unistd.h>

#include "audit/log.h"
#include "base/slice.h"
#include "base/vec.h"
#include "node/kernel/ticker.h"
#include "node/procfs.h"
#include "wire/region.h"

#define RING_BYTES (8 << 20)
#define POINT_SOURCES ((1U << TAP_SOURCE_COUNT) - 1)
#define OUTSIDE_SOURCES (TAP_WINDOW_SOURCES | 1U << TAP_FAMILY)
#define HOST_PID_NAMESPACE 0xeffffffc

/* The build puts the compiled programs here. */
extern const char tap_object[], tap_object_end[];
__asm__(".pushsection .rodata\n"
        ".balign 8\n"
        "tap_object: .incbin \"" TAP_OBJECT_PATH "\"\n"
        "tap_object_end:\n"
        ".popsection");

struct link {
	struct bpf_link *link;
	unsigned source_bit;
};

struct tap {
	int64_t tick_ns; /* 0 unless it is for --no-inject */
	struct bpf_object *object;
	struct ring_buffer *ring;
	struct notice notice;
	VEC(struct link) links;
	unsigned sources;
	int followed_fd, processors_fd, losses_fd;
	int processor_count;
	tap_receiver *receiver;
	void *context;
	uint64_t received_bytes;
	size_t drained_bytes; /* in the current drain */
};

const char *tap_source_name(enum tap_source source)
{
	static const char *const names[TAP_OUTSIDE_SOURCE_COUNT] = {
		[TAP_SCHEDULING] = "scheduling", [TAP_SYSTEM_CALLS] = "system_calls",
		[TAP_BLOCK_IO] = "block_io",     [TAP_PAGE_FAULTS] = "page_faults",
		[TAP_SOCKETS] = "sockets",       [TAP_STACKS] = "stacks",
		[TAP_FAMILY] = "family",
	};
	return names[source];
}

static unsigned source_bit_of(const char *program_name)
{
	enum tap_source source = 0;
	while (!slice_starts_with(slice_of(program_name), tap_source_name(source)))
		source++;
	return 1U << source;
}

static unsigned source_bit(const struct bpf_program *program)
{
	return source_bit_of(bpf_program__name(program));
}

static bool is_ticker(const struct bpf_program *program)
{
	return bpf_program__type(program) == BPF_PROG_TYPE_PERF_EVENT;
}

void tap_list_programs(bool is_outside, program_names *out)
{
	bpf_list_programs(tap_object, tap_object_end, out);
	size_t kept = 0;
	vec_for_each(program, out) {
		if (source_bit_of(program->name->text) &
		    (is_outside ? OUTSIDE_SOURCES : POINT_SOURCES))
			out->items[kept++] = *program;
	}
	out->count = kept;
}

/* A source that lacks a tracepoint, as page faults do on some processors, is left out whole. */
static unsigned leave_out_missing(struct bpf_object *object, const struct btf *kernel,
                                  unsigned sources)
{
	struct bpf_program *program = NULL;
	bpf_object__for_each_program(program, object) {
		char type[64];
		snprintf(type, sizeof(type), "btf_trace_%s",
		         basename(bpf_program__section_name(program)));
		if (!is_ticker(program) &&
		    btf__find_by_name_kind(kernel, type, BTF_KIND_TYPEDEF) < 0)
			sources &= ~source_bit(program);
	}
	bpf_object__for_each_program(program, object)
		bpf_program__set_autoload(program, sources & source_bit(program));
	return sources;
}

/* Left alone, libbpf reads until the ring is empty, which busy processors may never let it be. */
static int receive(void *context, void *bytes, size_t size)
{
	struct tap *tap = context;
	tap->receiver(tap->context, bytes);
	tap->received_bytes += size;
	tap->drained_bytes += BPF_RINGBUF_HDR_SZ + size;
	return tap->drained_bytes < RING_BYTES ? 0 : -EAGAIN;
}

static int explain_refusal(int code, struct error *err)
{
	if (code == -EPERM || code == -EACCES)
		return error_set(
			err, code,
			"eBPF is not permitted; it takes root, or CAP_BPF and CAP_PERFMON");
	return error_set(err, code,
	                 "the kernel refused the eBPF programs (%s); they need Linux 5.15",
	                 strerror(-code));
}

static int choose_sources(struct tap *tap, struct error *err)
{
	struct btf *kernel = btf__load_vmlinux_btf();
	if (!kernel)
		return error_set(err, -ENOTSUP, "eBPF needs a kernel with CONFIG_DEBUG_INFO_BTF");
	tap->sources = leave_out_missing(tap->object, kernel,
	                                 tap->tick_ns ? OUTSIDE_SOURCES : POINT_SOURCES);
	btf__free(kernel);
	if (!(tap->sources & 1 << TAP_SCHEDULING))
		return error_set(err, -ENOTSUP, "the kernel has no tracepoints for scheduling");
	if (tap->tick_ns && !(tap->sources & 1 << TAP_SOCKETS))
		return error_set(err, -ENOTSUP, "the kernel has no tracepoints for system calls");
	return 0;
}

static int configure(struct tap *tap, struct error *err)
{
	uint64_t pid_namespace = wire_pid_namespace();
	struct tap_settings settings = { .node_pid = getpid() };
	if (pid_namespace != HOST_PID_NAMESPACE)
		settings = (struct tap_settings){ pid_namespace, .node_pid = UINT32_MAX };
	settings.tick_ns = (uint32_t)tap->tick_ns;
	settings.looks_inside = tap->tick_ns != 0;

	struct bpf_map *constants = bpf_object__find_map_by_name(tap->object, ".rodata");
	struct bpf_map *ring = bpf_object__find_map_by_name(tap->object, "ring");
	int rc = bpf_map__set_initial_value(constants, &settings, sizeof(settings));
	rc = rc ?: bpf_map__set_max_entries(ring, RING_BYTES);
	return rc ? error_set(err, rc, "cannot set up the eBPF programs: %s", strerror(-rc)) : 0;
}

static int load(struct tap *tap, struct error *err)
{
	tap->object = bpf_object__open_mem(tap_object, tap_object_end - tap_object, NULL);
	if (!tap->object)
		return error_from_errno(err, "cannot read the eBPF programs");
	int rc = audit_check(err) ?: choose_sources(tap, err) ?: configure(tap, err);
	if (rc)
		return rc;
	rc = bpf_object__load(tap->object);
	if (rc)
		return explain_refusal(rc, err);
	bpf_trail_object("bpf_load", tap->object);

	tap->followed_fd = bpf_object__find_map_fd_by_name(tap->object, "followed");
	tap->processors_fd = bpf_object__find_map_fd_by_name(tap->object, "processors");
	tap->losses_fd = bpf_object__find_map_fd_by_name(tap->object, "losses");
	tap->processor_count = libbpf_num_possible_cpus();
	tap->ring = ring_buffer__new(bpf_object__find_map_fd_by_name(tap->object, "ring"), receive,
	                             tap, NULL);
	return tap->ring && tap->processor_count > 0
	               ? 0
	               : error_from_errno(err, "cannot map the ring of kernel events");
}

static int open_tap(struct tap setup, struct tap **out, struct error *err)
{
	if (!getenv("LIBBPF_LOG_LEVEL"))
		libbpf_set_print(NULL);
	struct tap *tap = memory_duplicate(&setup, 1, sizeof(setup));
	int rc = load(tap, err) ?: notice_open(&tap->notice, tap->followed_fd, err);
	if (rc) {
		tap_close(tap);
		return rc;
	}
	*out = tap;
	return 0;
}

int tap_open(tap_receiver *receiver, void *context, struct tap **out, struct error *err)
{
	return open_tap((struct tap){ .receiver = receiver, .context = context }, out, err);
}

int tap_open_outside(tap_receiver *receiver, void *context, int64_t tick_ns, struct tap **out,
                     struct error *err)
{
#ifndef __x86_64__
	return error_set(err, -ENOTSUP, "its programs are for x86-64 alone");
#endif
	return open_tap((struct tap){ tick_ns, .receiver = receiver, .context = context }, out,
	                err);
}

void tap_close(struct tap *tap)
{
	if (!tap)
		return;
	tap_detach(tap);
	vec_free(&tap->links);
	notice_close(&tap->notice);
	ring_buffer__free(tap->ring);
	bpf_trail_object("bpf_unload", tap->object);
	bpf_object__close(tap->object);
	free(tap);
}

unsigned tap_sources(const struct tap *tap)
{
	return tap->sources;
}

/* The caller frees them. */
static struct tap_processor *read_processors(const struct tap *tap)
{
	struct tap_processor *processors = NEW(struct tap_processor, tap->processor_count);
	bpf_map_lookup_elem(tap->processors_fd, &(uint32_t){ 0 }, processors);
	return processors;
}

/* A processor may have been in an interrupt or a fault when the programs were detached. */
static void reset_processors(const struct tap *tap)
{
	struct tap_processor *processors = read_processors(tap);
	for (int i = 0; i < tap->processor_count; i++)
		processors[i].interrupts = processors[i].faulting_tid = 0;
	bpf_map_update_elem(tap->processors_fd, &(uint32_t){ 0 }, processors, BPF_ANY);
	free(processors);
}

/* False with errno set. */
static bool attach_program(struct tap *tap, const struct bpf_program *program)
{
	for (int i = 0; i < (is_ticker(program) ? tap->processor_count : 1); i++) {
		struct bpf_link *link = is_ticker(program) ? ticker_attach(program, i, tap->tick_ns)
		                                           : bpf_program__attach(program);
		if (!link && is_ticker(program) && errno == ENODEV)
			continue;
		if (!link)
			return false;
		vec_push(&tap->links, (struct link){ link, source_bit(program) });
		bpf_trail_attach(program);
	}
	return true;
}

int tap_attach(struct tap *tap, unsigned sources, struct error *err)
{
	if (audit_has_failed())
		return audit_check(err);
	reset_processors(tap);
	struct bpf_program *program = NULL;
	bpf_object__for_each_program(program, tap->object) {
		if (!(sources & tap->sources & source_bit(program)))
			continue;
		if (!attach_program(tap, program)) {
			int rc = error_from_errno(err, "cannot attach eBPF to %s",
			                          basename(bpf_program__section_name(program)));
			tap_detach(tap);
			return rc;
		}
	}
	return 0;
}

void tap_detach_sources(struct tap *tap, unsigned sources)
{
	size_t count = tap->links.count;
	while (count && (tap->links.items[count - 1].source_bit & sources))
		count--;
	bpf_trail_detach_all(tap->links.count - count);
	while (tap->links.count > count)
		bpf_link__destroy(tap->links.items[--tap->links.count].link);
}

void tap_detach(struct tap *tap)
{
	tap_detach_sources(tap, ~0U);
}

bool tap_follow(struct tap *tap, pid_t pid)
{
	int pidfd = procfs_open_pidfd(pid);
	if (pidfd < 0)
		return false;
	bool is_new = !bpf_map_update_elem(tap->followed_fd, &pidfd, &(uint32_t){ 0 }, BPF_NOEXIST);
	close(pidfd);
	if (is_new)
		bpf_trail_process("bpf_follow", pid);
	return is_new;
}

void tap_unfollow(struct tap *tap, pid_t pid)
{
	int pidfd = procfs_open_pidfd(pid);
	if (pidfd < 0)
		return;
	if (!bpf_map_delete_elem(tap->followed_fd, &pidfd))
		bpf_trail_process("bpf_unfollow", pid);
	close(pidfd);
}

bool tap_take_order(struct tap *tap, struct notice_order *out)
{
	return notice_take_order(&tap->notice, out);
}

void tap_drain(struct tap *tap)
{
	tap->drained_bytes = 0;
	ring_buffer__consume(tap->ring);
}

struct tap_counts tap_count(const struct tap *tap)
{
	struct tap_processor *processors = read_processors(tap);
	struct tap_counts counts = { .bytes = tap->received_bytes };
	for (int i = 0; i < tap->processor_count; i++) {
		for (size_t source = 0; source < TAP_OUTSIDE_SOURCE_COUNT; source++) {
			counts.runs[source] += processors[i].runs[source];
			counts.messages[source] += processors[i].messages[source];
		}
		counts.lookups += processors[i].lookups;
		counts.stack_bytes += processors[i].stack_bytes;
	}
	free(processors);
	return counts;
}

uint32_t tap_losses(const struct tap *tap)
{
	uint32_t losses = 0;
	bpf_map_lookup_elem(tap->losses_fd, &(uint32_t){ 0 }, &losses);
	return losses;
}
