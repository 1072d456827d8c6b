#include "node/outside/subjects.h"

#include "inject/proc.h"
#include "node/process_resource.h"
#include "node/procfs.h"

#define POLL_INTERVAL_NS (250 * NS_PER_MS)
#define YOUTH_NS NS_PER_S /* after which a child may have loaded code of its own */
#define MOURNING_NS (10 * NS_PER_S)

static void drop_image(struct subjects *subjects, struct subject *subject)
{
	if (!subject->image)
		return;
	if (subject->image->user_count == 1)
		code_image_warn(subject->image, &subjects->warnings);
	subject->former_service = subject->image->service;
	code_image_release(subject->image);
	subject->image = NULL;
}

static void remove_subject(struct subjects *subjects, pid_t pid)
{
	struct subject *subject = registry_get(&subjects->all, registry_key(pid));
	if (!subject)
		return;
	drop_image(subjects, subject);
	registry_remove(&subjects->all, registry_key(pid));
	subjects->living_count -= !subject->ended_ns;
	free(subject);
}

void subjects_free(struct subjects *subjects)
{
	registry_for_each(struct subject, subject, &subjects->all)
		remove_subject(subjects, subject->pid);
	registry_free(&subjects->all);
	module_cache_free(subjects->modules);
	vec_free(&subjects->new_in_go);
	warnings_free(&subjects->warnings);
}

static struct subject *subject_of(struct subjects *subjects, pid_t pid)
{
	struct subject *subject = registry_get(&subjects->all, registry_key(pid));
	if (subject)
		return subject;
	subject = NEW(struct subject, 1);
	*subject = (struct subject){ pid, .found_ns = monotonic_ns() };
	registry_put(&subjects->all, registry_key(pid), subject);
	subjects->living_count++;
	return subject;
}

void subjects_add(struct subjects *subjects, pid_t pid)
{
	int64_t cpu_ns = procfs_cpu_ns(pid);
	subject_of(subjects, pid)->cpu_ns = MAX(cpu_ns, 0);
}

void subjects_note_fork(struct subjects *subjects, pid_t parent, pid_t child)
{
	remove_subject(subjects, child); /* one that had its id before */
	struct code_image *image = subjects_image(subjects, parent);
	image->user_count++;
	subject_of(subjects, child)->image = image;
}

void subjects_note_exec(struct subjects *subjects, pid_t pid)
{
	struct subject *subject = subject_of(subjects, pid);
	drop_image(subjects, subject);
	subject->resource = NULL;
}

void subjects_let_go(struct subjects *subjects, pid_t pid)
{
	struct subject *subject = registry_get(&subjects->all, registry_key(pid));
	if (!subject || subject->ended_ns)
		return;
	subject->ended_ns = monotonic_ns();
	subjects->living_count--;
}

/* A leader that has ended before its threads looks like a zombie. */
static bool is_alive(pid_t pid)
{
	struct proc_stat stat;
	return !proc_stat(pid, pid, &stat) && (stat.state != 'Z' || stat.thread_count > 1);
}

static void poll_subject(struct subjects *subjects, struct subject *subject, int64_t now_ns)
{
	int64_t cpu_ns = procfs_cpu_ns(subject->pid);
	if (cpu_ns > subject->cpu_ns) {
		subjects->cpu_ns += cpu_ns - subject->cpu_ns;
		subject->cpu_ns = cpu_ns;
	}
	struct code_image *image = subject->image;
	if (!is_alive(subject->pid)) {
		subjects_let_go(subjects, subject->pid);
	} else if (image && image->pid != subject->pid && now_ns - subject->found_ns >= YOUTH_NS) {
		drop_image(subjects, subject);
	}
	/* It may have been in the middle of exec. */
	if (subject->image && image->may_open_later && image->pid == subject->pid &&
	    now_ns - subject->found_ns < YOUTH_NS) {
		image->has_ended = true;
		subjects_note_exec(subjects, subject->pid);
	}
}

void subjects_poll(struct subjects *subjects)
{
	int64_t now_ns = monotonic_ns(), cpu_before_ns = subjects->cpu_ns;
	if (now_ns - subjects->polled_ns < POLL_INTERVAL_NS)
		return;
	registry_for_each(struct subject, subject, &subjects->all) {
		if (!subject->ended_ns)
			poll_subject(subjects, subject, now_ns);
		else if (now_ns - subject->ended_ns >= MOURNING_NS)
			remove_subject(subjects, subject->pid);
	}
	subjects->cores =
		(double)(subjects->cpu_ns - cpu_before_ns) / (double)(now_ns - subjects->polled_ns);
	subjects->polled_ns = now_ns;
}

struct code_image *subjects_image(struct subjects *subjects, pid_t pid)
{
	struct subject *subject = subject_of(subjects, pid);
	if (subject->image)
		return subject->image;
	subjects->modules = subjects->modules ?: module_cache_new();
	subject->image = code_image_open(pid, subjects->modules, subject->former_service);
	if (subject->resource && subject->resource->service != subject->image->service)
		subject->resource = NULL; /* the news of its exec was lost */
	if (subject->image->ownership.is_go)
		vec_push(&subjects->new_in_go, pid);
	return subject->image;
}

const struct resource *subjects_resource(struct subjects *subjects, pid_t pid)
{
	struct subject *subject = subject_of(subjects, pid);
	if (subject->resource)
		return subject->resource;
	const struct symbol *service = subjects_image(subjects, pid)->service;
	bool names_process = ++subjects->resource_count <= OWN_RESOURCES_MAX;
	subject->resource = process_resource(service, service, names_process ? pid : 0);
	return subject->resource;
}

void subjects_warn(const struct subjects *subjects, struct warnings *warnings)
{
	warnings_add_all(warnings, &subjects->warnings);
	registry_for_each(struct subject, subject, &subjects->all) {
		if (subject->image)
			code_image_warn(subject->image, warnings);
	}
}
