/* The kernel is the reference for what a filter computes. */
#include <errno.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "checkup/filter.h"
#include "support/unit.h"

#define LOAD(member) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member))
#define ALU(operation, k) BPF_STMT(BPF_ALU | (operation), k)
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, action)
#define FILTER(code) ((struct filter){ code, ARRAY_LEN(code) })

/* Fails getppid with an errno of up to 127 that its first two arguments decide. */
static struct sock_filter every_instruction[] = {
	LOAD(nr),
	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getppid, 1, 0),
	RETURN(SECCOMP_RET_ALLOW),
	LOAD(args[1]),
	BPF_STMT(BPF_ST, 3),
	BPF_STMT(BPF_MISC | BPF_TAX, 0),
	LOAD(args[0]),
	BPF_JUMP(BPF_JMP | BPF_JGT | BPF_X, 0, 0, 1),
	ALU(BPF_MUL, 2654435761),
	BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, 7, 0, 1),
	ALU(BPF_ADD | BPF_X, 0),
	BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, 4, 1, 0),
	ALU(BPF_NEG, 0),
	ALU(BPF_DIV, 3),
	ALU(BPF_LSH, 2),
	BPF_STMT(BPF_LDX | BPF_W | BPF_LEN, 0),
	ALU(BPF_SUB | BPF_X, 0),
	ALU(BPF_RSH, 3),
	BPF_STMT(BPF_MISC | BPF_TAX, 0),
	BPF_STMT(BPF_STX, 15),
	BPF_STMT(BPF_LDX | BPF_MEM, 3),
	BPF_STMT(BPF_JMP | BPF_JA, 1),
	BPF_STMT(BPF_LDX | BPF_IMM, 0),
	BPF_STMT(BPF_MISC | BPF_TXA, 0),
	BPF_STMT(BPF_LDX | BPF_MEM, 15),
	ALU(BPF_XOR | BPF_X, 0),
	ALU(BPF_AND, 127),
	ALU(BPF_OR, SECCOMP_RET_ERRNO),
	BPF_STMT(BPF_RET | BPF_A, 0),
};

static int errno_from_kernel(const struct seccomp_data *call)
{
	pid_t child = fork();
	if (child == 0) {
		struct sock_fprog program = { ARRAY_LEN(every_instruction), every_instruction };
		if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
		    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
			_exit(255);
		_exit(syscall(call->nr, call->args[0], call->args[1]) < 0 ? errno : 0);
	}
	int status;
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_true(WIFEXITED(status));
	return WEXITSTATUS(status);
}

TEST(it_agrees_with_the_kernel)
{
	static const uint64_t values[] = { 0, 6, 7, 1000, 0x80000001, UINT64_MAX };
	for (size_t a = 0; a < ARRAY_LEN(values); a++) {
		for (size_t b = 0; b < ARRAY_LEN(values); b++) {
			struct seccomp_data call = { .nr = SYS_getppid,
				                     .args = { values[a], values[b] } };
			assert_int_equal(filter_run(&FILTER(every_instruction), &call),
			                 SECCOMP_RET_ERRNO | errno_from_kernel(&call));
		}
	}
}

TEST(an_invalid_filter_kills)
{
	static const struct sock_filter invalid[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, sizeof(struct seccomp_data)),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, sizeof(struct seccomp_data) - 1),
		BPF_STMT(BPF_LD | BPF_W | BPF_IND, 0),
		BPF_STMT(BPF_LD | BPF_MEM, BPF_MEMWORDS),
		BPF_STMT(BPF_ST, BPF_MEMWORDS),
		BPF_STMT(BPF_JMP | BPF_JA, UINT32_MAX),
		ALU(BPF_DIV | BPF_X, 0),
	};
	struct seccomp_data call = { 0 };
	for (size_t i = 0; i < ARRAY_LEN(invalid); i++) {
		struct sock_filter code[] = { invalid[i], RETURN(SECCOMP_RET_ALLOW) };
		assert_int_equal(filter_run(&FILTER(code), &call), SECCOMP_RET_KILL_PROCESS);
	}
}

TEST(the_strictest_filter_decides)
{
	struct sock_filter logs[] = { RETURN(SECCOMP_RET_LOG) };
	struct sock_filter fails[] = { RETURN(SECCOMP_RET_ERRNO | EPERM) };
	struct sock_filter kills[] = { RETURN(SECCOMP_RET_KILL_PROCESS) };
	struct filter all[] = { FILTER(logs), FILTER(fails), FILTER(logs), FILTER(kills) };
	static const uint32_t expected[] = { SECCOMP_RET_ALLOW, SECCOMP_RET_LOG, SECCOMP_RET_ERRNO,
		                             SECCOMP_RET_ERRNO, SECCOMP_RET_KILL_PROCESS };

	struct seccomp_data call = { 0 };
	for (size_t count = 0; count < ARRAY_LEN(expected); count++) {
		filter_list filters = { .items = all, .count = count };
		assert_int_equal(filters_action(&filters, &call), expected[count]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_agrees_with_the_kernel),
		cmocka_unit_test(an_invalid_filter_kills),
		cmocka_unit_test(the_strictest_filter_decides),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
