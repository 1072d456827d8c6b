/* The distribution's own binaries. */
#include "binary/fixture.h"

#include <limits.h>
#include <stdio.h>

#include "binary/x86_64/detour.h"

static const char *const servers[] = { REDIS_PATH, NGINX_PATH, MEMCACHED_PATH };

static size_t count_calls_with_objdump(const char *path)
{
	char command[PATH_MAX], answer[32] = "";
	snprintf(command, sizeof(command),
	         "objdump -d --no-show-raw-insn '%s' | grep -cE ':\t([a-zA-Z0-9.]+ )*callq? '",
	         path);
	FILE *output = popen(command, "r");
	assert_non_null(fgets(answer, sizeof(answer), output));
	assert_int_equal(pclose(output), 0);
	return strtoul(answer, NULL, 10);
}

TEST(nearly_all_of_a_servers_calls_can_be_probed)
{
	for (size_t i = 0; i < ARRAY_LEN(servers); i++) {
		struct site_census census = sites_census(open_path(servers[i], ""));
		assert_int_equal(census.total, count_calls_with_objdump(servers[i]));
		CHECK(census.by_obstacle[OBSTACLE_NONE] * 100 >= census.total * 99, servers[i]);
		for (enum obstacle obstacle = 0; obstacle < OBSTACLE_COUNT; obstacle++)
			assert_non_null(obstacle_text(obstacle));
	}
}

static void check_detour(struct module *module, struct window window,
                         bool (*write)(struct detour *, struct slice, uint64_t))
{
	if (window.obstacle)
		return;
	struct detour detour = { .address = window.start + (1 << 30) };
	struct slice code = slice_range(module_code(module, window.start), 0, window.length);
	if (!write(&detour, code, window.start))
		fail_msg("%s+%#lx", module_name(module)->text, window.start);
	assert_in_range(detour.length, 1, DETOUR_BYTES_MAX / 2);
}

static void check_detours(struct module *module)
{
	size_t function_count, site_count;
	const struct function *functions = module_functions(module, &function_count);
	for (size_t i = 0; i < function_count; i++) {
		check_detour(module, site_of_entry(module, &functions[i]), detour_move);
		const struct call_site *sites = sites_in(module, &functions[i], &site_count);
		for (size_t j = 0; j < site_count; j++) {
			check_detour(module, sites[j].window, detour_move);
			check_detour(module, sites[j].window, detour_prepare_call);
		}
	}
}

TEST(every_window_has_a_detour)
{
	for (size_t i = 0; i < ARRAY_LEN(servers); i++)
		check_detours(open_path(servers[i], ""));
	check_detours(open_library("libc.so.6"));
}

static void check_entries(const char *soname, const char *names)
{
	struct module *module = open_library(soname);
	for (struct slice rest = slice_of(names); rest.length;) {
		const char *name = symbol_intern(slice_cut(&rest, ' '))->text;
		const struct function *function =
			module_function_at(module, module_export(module, name));
		CHECK(function && !site_of_entry(module, function).obstacle, name);
	}
}

TEST(the_functions_that_carry_requests_can_be_probed)
{
	check_entries(
		"libc.so.6",
		"read write readv writev recv recvfrom recvmsg send sendto sendmsg "
		"sendfile accept accept4 connect close __close_nocancel dup2 dup3 "
		"epoll_wait epoll_pwait poll ppoll select pselect pthread_create execve _exit");
	check_entries("libssl.so.3", "SSL_read SSL_read_ex SSL_write SSL_write_ex");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nearly_all_of_a_servers_calls_can_be_probed),
		cmocka_unit_test(every_window_has_a_detour),
		cmocka_unit_test(the_functions_that_carry_requests_can_be_probed),
	};
	return cmocka_run_group_tests(tests, fixture_setup, fixture_teardown);
}
