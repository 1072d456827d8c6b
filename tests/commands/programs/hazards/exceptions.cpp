#include <pthread.h>
#include <stdexcept>

#include "hazards.h"

static int destroyed;

struct Guard {
	KEPT ~Guard()
	{
		destroyed += static_cast<int>(opaque(1));
	}
};

KEPT static long thrower(long value)
{
	const Guard guard;
	if (opaque(value))
		throw std::runtime_error("thrown");
	return 0;
}

KEPT static long tail_caller(long value)
{
	return thrower(opaque(value));
}

KEPT static long rethrower(long value)
{
	const Guard guard;
	try {
		return tail_caller(value) + 1;
	} catch (...) {
		destroyed += 10;
		throw;
	}
}

CASE(exceptions)
{
	long (*volatile through_pointer)(long) = rethrower;
	for (long round = 1; round <= 4; round++) {
		const long kept = opaque(round * 7); // in a register that the unwinder restores
		destroyed = 0;
		try {
			CHECK((round % 2 ? rethrower(round) : through_pointer(round)) < 0);
		} catch (const std::runtime_error &error) {
			CHECK(error.what()[0] == 't' && destroyed == 12 && kept == round * 7);
		}
	}
}

struct Catcher {
	KEPT ~Catcher()
	{
		try {
			tail_caller(1);
		} catch (const std::runtime_error &) {
			destroyed += 100 * static_cast<int>(opaque(1));
		}
	}
};

CASE(throw_while_unwinding)
{
	destroyed = 0;
	try {
		const Catcher catcher;
		tail_caller(1);
	} catch (const std::runtime_error &) {
		destroyed += 1000;
	}
	CHECK(destroyed == 1102);
}

KEPT static void leave_thread(void *result)
{
	const Guard guard;
	pthread_exit(result);
}

KEPT static void *guarded_thread(void *result)
{
	const Guard guard;
	leave_thread(result);
	return nullptr;
}

CASE(thread_exit)
{
	pthread_t thread;
	void *result = nullptr;
	destroyed = 0;
	CHECK(pthread_create(&thread, nullptr, guarded_thread, &thread) == 0);
	CHECK(pthread_join(thread, &result) == 0 && result == &thread && destroyed == 2);
}
