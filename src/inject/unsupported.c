/* Stands in for all that needs to know the processor, on those that Pythia does not. */
#include "inject/agent.h"
#include "inject/patches.h"
#include "inject/stack.h"

static int refuse(struct error *err)
{
	return error_set(err, -ENOTSUP, "Pythia can instrument a running program only on x86-64");
}

int agent_library_open(const char *path, int *out_fd, struct error *err)
{
	(void)path, (void)out_fd;
	return refuse(err);
}

int agent_inject(struct target *target, int library_fd, int region_fd, struct error *err)
{
	(void)target, (void)library_fd, (void)region_fd;
	return refuse(err);
}

int patches_set(struct target *target, struct patch *patches, size_t count, struct error *err)
{
	(void)target, (void)patches;
	return count ? refuse(err) : 0;
}

int patches_remove(struct target *target, struct error *err)
{
	return patches_set(target, NULL, 0, err);
}

int patches_list(struct target *target, site_list *out, struct error *err)
{
	(void)target, (void)out, (void)err;
	return 0;
}

int stack_sample(struct target *target, pid_t tid, stack_condition *condition, void *context,
                 struct stack *out)
{
	(void)target, (void)tid, (void)condition, (void)context, (void)out;
	return -ENOTSUP;
}

bool stack_of_landmark(struct target *target, enum wire_landmark_kind kind, struct stack *out)
{
	(void)target, (void)kind;
	out->depth = 0;
	return false;
}

void stack_unwind_copy(struct target *target, const struct stack_copy *copy, struct stack *out)
{
	(void)target, (void)copy;
	out->depth = 0;
}
