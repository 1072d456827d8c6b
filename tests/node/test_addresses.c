/* A peer is found by each kind of address that a request can send to. */
#include <arpa/inet.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "node/native/addresses.h"
#include "support/unit.h"

static struct wire_flows flows;

static void assert_found_only_at(uint64_t address, bool needs_same_network)
{
	uint64_t *place = &flows.destinations[wire_mix(address) % WIRE_DESTINATIONS];
	assert_false(addresses_is_destination(getpid(), true, &flows));
	*place = address;
	assert_true(addresses_is_destination(getpid(), true, &flows));
	assert_int_equal(addresses_is_destination(getpid(), false, &flows), !needs_same_network);
	assert_false(addresses_is_destination(getppid(), true, &flows));
	*place = 0;
}

static uint16_t bind_port(int fd)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
		                       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	socklen_t size = sizeof(address);
	assert_int_equal(bind(fd, (struct sockaddr *)&address, size), 0);
	assert_int_equal(getsockname(fd, (struct sockaddr *)&address, &size), 0);
	return ntohs(address.sin_port);
}

TEST(by_a_tcp_port)
{
	int fd = socket(AF_INET, SOCK_STREAM, 0);
	uint16_t port = bind_port(fd);
	assert_int_equal(listen(fd, 1), 0);
	assert_found_only_at(wire_address(WIRE_ADDRESS_TCP, port), true);
	addresses_note_listeners(getpid(), &flows);
	assert_true(flows.listening[port / 64] >> port % 64 & 1);
	close(fd);
}

TEST(by_a_udp_port)
{
	int fd = socket(AF_INET, SOCK_DGRAM, 0);
	assert_found_only_at(wire_address(WIRE_ADDRESS_UDP, bind_port(fd)), true);
	close(fd);
}

TEST(by_the_name_of_a_unix_socket)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int length = snprintf(address.sun_path, sizeof(address.sun_path), "@a peer %d", getpid());
	uint64_t hash = wire_hash_bytes(address.sun_path, length);
	address.sun_path[0] = '\0';
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);
	assert_int_equal(bind(fd, (struct sockaddr *)&address, sizeof(address.sun_family) + length),
	                 0);
	assert_found_only_at(wire_address(WIRE_ADDRESS_UNIX, hash), false);
	close(fd);
}

TEST(by_a_pipe)
{
	int ends[2];
	struct stat file;
	assert_int_equal(pipe(ends), 0);
	assert_int_equal(fstat(ends[0], &file), 0);
	assert_found_only_at(wire_address(WIRE_ADDRESS_PIPE, file.st_ino), false);
	close(ends[0]);
	close(ends[1]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(by_a_tcp_port),
		cmocka_unit_test(by_a_udp_port),
		cmocka_unit_test(by_the_name_of_a_unix_socket),
		cmocka_unit_test(by_a_pipe),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
