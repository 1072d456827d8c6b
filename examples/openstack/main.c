/* The launcher: a process for each service, and one for the users. When one ends, all do. */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "load.h"
#include "services/services.h"

/* Callers come before those they call, which is the order to stop in. */
static struct service *const services[] = {
	&api, &identity, &scheduler, &compute, &images, &network, &volumes,
};

/* Signals stay blocked in every process, and are taken where it suits. */
static sigset_t block_signals(void)
{
	sigset_t signals;
	sigemptyset(&signals);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGCHLD);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	signal(SIGCHLD, SIG_DFL); /* if it was ignored, no child could be waited for */
	return signals;
}

/* Like fork(). The child keeps only the listener of `own`, and never outlives the launcher. */
static pid_t fork_child(const char *name, const struct service *own)
{
	pid_t launcher = getpid();
	pid_t child = fork();
	if (child < 0)
		err(EXIT_FAILURE, "cannot start %s", name);
	if (child)
		return child;

	prctl(PR_SET_NAME, name);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (getppid() != launcher)
		exit(EXIT_SUCCESS);
	for (size_t i = 0; i < COUNT_OF(services); i++) {
		if (services[i] != own)
			close(services[i]->listener);
	}
	return 0;
}

/* Children leave Ctrl-C to the launcher, which lets the requests under way finish. */
static pid_t start_service(struct service *service, const sigset_t *stop)
{
	pid_t child = fork_child(service->name, service);
	if (child)
		return child;
	pythia_set_service(service->name);
	rpc_serve(service);
	TEMP_FAILURE_RETRY(sigwaitinfo(stop, NULL));
	exit(EXIT_SUCCESS);
}

static pid_t start_users(const struct options *options, const sigset_t *stop)
{
	pid_t child = fork_child("users", NULL);
	if (child)
		return child;
	load_run(options, stop);
	exit(EXIT_SUCCESS);
}

static bool stop_child(pid_t child, const char *name)
{
	int status = 0;
	kill(child, SIGTERM);
	waitpid(child, &status, 0);
	if (WIFSIGNALED(status))
		warnx("%s was killed by signal %d", name, WTERMSIG(status));
	return status == 0;
}

/* A child that is only paused or resumed also raises SIGCHLD. */
static void wait_for_the_end(const sigset_t *signals)
{
	siginfo_t info;
	do
		TEMP_FAILURE_RETRY(sigwaitinfo(signals, &info));
	while (info.si_signo == SIGCHLD &&
	       (info.si_code == CLD_STOPPED || info.si_code == CLD_CONTINUED));
}

int main(int argc, char **argv)
{
	struct options options = options_parse(argc, argv);
	sigset_t signals = block_signals();
	sigset_t stop = signals;
	sigdelset(&stop, SIGINT);
	compute_configure(options.max_concurrent_builds);

	pid_t children[COUNT_OF(services)];
	for (size_t i = 0; i < COUNT_OF(services); i++)
		rpc_listen(services[i]);
	for (size_t i = 0; i < COUNT_OF(services); i++)
		children[i] = start_service(services[i], &stop);
	pid_t users = start_users(&options, &stop);
	for (size_t i = 0; i < COUNT_OF(services); i++)
		close(services[i]->listener);

	wait_for_the_end(&signals);
	bool clean = stop_child(users, "users");
	for (size_t i = 0; i < COUNT_OF(services); i++)
		clean &= stop_child(children[i], services[i]->name);
	return clean ? EXIT_SUCCESS : EXIT_FAILURE;
}
