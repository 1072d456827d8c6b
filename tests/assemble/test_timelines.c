/* Kernel events go in, and a request's kernel spans come out. Times are in microseconds. */
#include "assemble/kernel/weave.h"
#include "base/units.h"
#include "support/unit.h"
#include "trace/critical_path.h"

#define PID 100
#define ALL_SOURCES (SOURCE_SCHEDULING | SOURCE_SYSTEM_CALLS | SOURCE_BLOCK_IO | SOURCE_PAGE_FAULTS)

/* The request runs on the worker. The hog is another process's. */
enum thread {
	IDLE,
	WORKER,
	HOLDER,
	PASSER,
	HOG,
};

static struct timelines *timelines;
static struct trace_set set;
static struct buffer text;

static int begin(void **state)
{
	(void)state;
	timelines = timelines_new();
	timelines_open_window(timelines, 0, ALL_SOURCES);
	return 0;
}

static int end(void **state)
{
	(void)state;
	timelines_free(timelines);
	trace_set_free(&set);
	buffer_free(&text);
	return 0;
}

static struct task task(enum thread thread)
{
	static const char *const names[] = { "idle", "worker", "holder", "passer", "hog" };
	return (struct task){ .pid = thread == HOG ? 2 * PID : PID,
		              .tid = (int32_t)thread,
		              .is_followed = thread != HOG,
		              .name = symbol_of(names[thread]) };
}

static void happen(int64_t us, enum thread thread, struct kernel_event event)
{
	event.time_ns = us * NS_PER_US;
	event.task = task(thread);
	timelines_add(timelines, &event);
}

#define EVENT(us, thread, ...) happen(us, thread, (struct kernel_event){ .type = __VA_ARGS__ })

/* Each thread has a processor of its own. */
static void block(int64_t us, enum thread thread, const char *call, enum rest rest)
{
	EVENT(us, thread, KERNEL_SWITCH, .cpu = thread, .system_call = symbol_of(call),
	      .rest = rest);
}

static void resume(int64_t us, enum thread thread)
{
	EVENT(us, IDLE, KERNEL_SWITCH, .cpu = thread, .other = task(thread));
	EVENT(us, thread, KERNEL_RETURN);
}

static void wake(int64_t us, enum thread thread, enum waker waker, enum thread by)
{
	EVENT(us, thread, KERNEL_WAKE, .waker = waker, .other = task(by));
	resume(us, thread);
}

static void add_request(uint64_t id, enum thread thread, int64_t start_us, int64_t end_us)
{
	struct attribute pid = attribute_int(SYMBOL("process.pid"), PID);
	struct span_batch batch = { 0 };
	vec_push(&batch.spans,
	         (struct span){
			 .trace.low = id,
			 .id = id,
			 .start_ns = start_us * NS_PER_US,
			 .end_ns = end_us * NS_PER_US,
			 .name = SYMBOL("request"),
			 .resource = resource_intern(SYMBOL("web"), (struct attributes){ &pid, 1 }),
			 .thread = thread });
	trace_set_add(&set, &batch);
}

/* The critical path of a request on the worker from 0 to `end_us`. */
static const char *path_until(int64_t end_us)
{
	add_request(1, WORKER, 0, end_us);
	struct warnings warnings = { 0 };
	trace_set_assemble(&set, &warnings);
	warnings_free(&warnings);
	timelines_close_window(timelines, end_us * NS_PER_US);
	weave(timelines, &set, 0);

	struct critical_path path = { 0 };
	critical_path_find(&path, set.traces.items, 0);
	vec_for_each(segment, &path.segments) {
		if (segment->duration_ns)
			buffer_printf(&text, "%s%s %d", text.length ? " " : "",
			              set.traces.items->spans[segment->span].name->text,
			              (int)(segment->duration_ns / NS_PER_US));
	}
	critical_path_free(&path);
	return text.data;
}

/* Of the first span that has the attribute; "" if none does. */
static const char *value(const struct symbol *key)
{
	const struct attribute *found = NULL;
	for (uint32_t i = 0; !found && i < set.traces.items->span_count; i++)
		found = attributes_find(set.traces.items->spans[i].attributes, key);
	buffer_clear(&text);
	if (found)
		attribute_format(found, &text);
	return buffer_slice(&text).data;
}

TEST(a_wait_goes_on_in_the_holder_and_not_in_who_passed_the_lock_on)
{
	block(5, HOLDER, "fsync", REST_UNINTERRUPTIBLE);
	block(8, PASSER, "futex", REST_INTERRUPTIBLE);
	block(10, WORKER, "futex", REST_INTERRUPTIBLE);
	wake(80, HOLDER, WAKER_DISK, IDLE);
	wake(85, PASSER, WAKER_THREAD, HOLDER);
	wake(90, WORKER, WAKER_THREAD, PASSER);
	add_request(0xabc, HOLDER, 1, 95);

	assert_string_equal(path_until(100), "(cpu) 10 (holder: disk in fsync) 70 (holder: cpu) 5 "
	                                     "(passer: cpu) 5 (cpu) 10");
	assert_string_equal(value(BLOCKER_NAME_KEY), "holder");
	assert_string_equal(value(BLOCKER_WAIT_KEY), "disk");
	assert_string_equal(value(BLOCKER_TRACE_KEY), "0000000000000abc");
	assert_string_equal(value(metric_key(METRIC_CPU_US)), "20");
}

TEST(an_interrupt_is_not_the_fault_of_the_thread_that_it_interrupts)
{
	block(10, WORKER, "futex", REST_INTERRUPTIBLE);
	wake(40, WORKER, WAKER_TIMER, HOLDER);
	block(50, WORKER, "read", REST_INTERRUPTIBLE);
	wake(90, WORKER, WAKER_NETWORK, HOLDER);
	assert_string_equal(path_until(90),
	                    "(cpu) 10 (sleep in futex) 30 (cpu) 10 (network in read) 40");
	assert_string_equal(value(BLOCKER_NAME_KEY), "");
}

TEST(a_call_that_a_stop_restarts_is_still_the_same_wait)
{
	block(10, WORKER, "poll", REST_INTERRUPTIBLE);
	wake(20, WORKER, WAKER_THREAD, HOG);
	EVENT(20, WORKER, KERNEL_CALL, .system_call = SYMBOL("restart_syscall"));
	block(20, WORKER, "restart_syscall", REST_INTERRUPTIBLE);
	wake(90, WORKER, WAKER_THREAD, HOG);
	assert_string_equal(path_until(90), "(cpu) 10 (network in poll) 10 (network in poll) 70");
}

TEST(a_poll_that_a_thread_s_signal_ends_waited_for_that_thread)
{
	block(10, WORKER, "epoll_wait", REST_INTERRUPTIBLE);
	EVENT(40, WORKER, KERNEL_WAKE, .waker = WAKER_THREAD, .other = task(HOG),
	      .is_signalled = true);
	resume(40, WORKER);
	block(50, WORKER, "epoll_wait", REST_INTERRUPTIBLE);
	wake(90, WORKER, WAKER_THREAD, HOG);
	assert_string_equal(path_until(90),
	                    "(cpu) 10 (lock in epoll_wait) 30 (cpu) 10 (network in epoll_wait) 40");
}

TEST(a_wait_that_a_stop_cuts_up_is_told_by_its_end)
{
	block(10, WORKER, "epoll_wait", REST_INTERRUPTIBLE);
	wake(60, WORKER, WAKER_THREAD, PASSER);
	block(60, WORKER, "epoll_wait", REST_STOPPED);
	wake(60, WORKER, WAKER_THREAD, PASSER);
	block(60, WORKER, "epoll_wait", REST_INTERRUPTIBLE);
	EVENT(90, WORKER, KERNEL_WAKE, .waker = WAKER_THREAD, .other = task(HOG),
	      .is_signalled = true);
	resume(90, WORKER);
	const char *path = path_until(90);
	CHECK(strstr(path, "(lock in epoll_wait)") && !strstr(path, "network"), path);
	assert_string_equal(value(BLOCKER_NAME_KEY), "hog");
}

TEST(the_hog_is_who_ran_longest_and_not_who_ran_last)
{
	EVENT(10, WORKER, KERNEL_SWITCH, .other = task(HOG), .rest = REST_RUNNABLE);
	EVENT(80, HOG, KERNEL_SWITCH, .other = task(PASSER));
	EVENT(90, PASSER, KERNEL_SWITCH, .other = task(WORKER), .rest = REST_RUNNABLE);
	assert_string_equal(path_until(100), "(cpu) 10 (runqueue) 80 (cpu) 10");
	assert_string_equal(value(BLOCKER_NAME_KEY), "hog");
	assert_string_equal(value(metric_key(METRIC_RUNQUEUE_US)), "80");
}

TEST(a_thread_is_throttled_when_the_one_ahead_of_it_is)
{
	EVENT(10, WORKER, KERNEL_SWITCH, .other = task(PASSER), .rest = REST_RUNNABLE);
	EVENT(30, PASSER, KERNEL_SWITCH, .rest = REST_RUNNABLE, .is_throttled = true);
	EVENT(90, IDLE, KERNEL_SWITCH, .other = task(WORKER));
	assert_string_equal(path_until(90), "(cpu) 10 (runqueue) 20 (throttled) 60");
}

TEST(time_that_the_thread_s_clock_lacks_was_stolen)
{
	EVENT(100, WORKER, KERNEL_SWITCH, .rest = REST_RUNNABLE, .cpu_clock_ns = 5 * NS_PER_MS);
	EVENT(100, IDLE, KERNEL_SWITCH, .other = task(WORKER));
	EVENT(3100, WORKER, KERNEL_SWITCH, .rest = REST_RUNNABLE, .cpu_clock_ns = 6 * NS_PER_MS);
	assert_string_equal(path_until(3100), "(cpu) 550 (runqueue) 2000 (cpu) 550");
	assert_string_equal(value(BLOCKER_NAME_KEY), "the hypervisor");
}

TEST(lost_events_leave_the_time_unknown)
{
	block(10, WORKER, "futex", REST_INTERRUPTIBLE);
	timelines_close_window(timelines, 12 * NS_PER_US);
	timelines_open_window(timelines, 70 * NS_PER_US, ALL_SOURCES);
	EVENT(80, WORKER, KERNEL_CALL, .system_call = SYMBOL("write"));
	assert_string_equal(path_until(100),
	                    "(cpu) 10 (lock in futex) 2 request 58 (cpu) 10 (cpu in write) 20");
	assert_string_equal(value(metric_key(METRIC_CPU_US)), "");
}

TEST(so_does_an_event_that_cannot_follow)
{
	block(200, WORKER, "futex", REST_INTERRUPTIBLE);
	resume(900, WORKER);
	assert_string_equal(path_until(1000), "(cpu) 200 request 700 (cpu) 100");
}

TEST(a_wake_may_overtake_the_switch)
{
	EVENT(5, WORKER, KERNEL_CALL, .system_call = SYMBOL("futex"));
	EVENT(9, WORKER, KERNEL_WAKE, .waker = WAKER_THREAD, .other = task(HOLDER));
	block(10, WORKER, "futex", REST_INTERRUPTIBLE);
	resume(30, WORKER);
	assert_string_equal(path_until(30), "(cpu) 5 (cpu in futex) 5 (runqueue in futex) 20");
}

TEST(faults_in_a_row_are_one_stretch_and_work_between_them_is_not)
{
	static const int64_t starts_us[] = { 10, 14, 18, 50 };
	for (size_t i = 0; i < ARRAY_LEN(starts_us); i++) {
		EVENT(starts_us[i], WORKER, KERNEL_FAULT);
		EVENT(starts_us[i] + 3, WORKER, KERNEL_FAULT_END, .amount = 4096);
	}
	assert_string_equal(path_until(60),
	                    "(cpu) 10 (page_fault) 11 (cpu) 29 (page_fault) 3 (cpu) 7");
	assert_string_equal(value(metric_key(METRIC_PAGE_FAULTS)), "4");
	assert_string_equal(value(metric_key(METRIC_MEMORY_GROWTH)), "16384");
}

TEST(many_reads_are_folded_and_still_add_up)
{
	for (int64_t read = 0; read < 100; read++) {
		int64_t us = 10 * read;
		EVENT(us + 1, WORKER, KERNEL_CALL, .system_call = SYMBOL("pread64"));
		EVENT(us + 2, WORKER, KERNEL_DISK, .amount = 512,
		      .offset = read / 2 * 2048 + read % 2 * 512);
		block(us + 3, WORKER, "pread64", REST_UNINTERRUPTIBLE);
		EVENT(us + 10, WORKER, KERNEL_WAKE, .waker = WAKER_INTERRUPT);
		EVENT(us + 10, IDLE, KERNEL_SWITCH, .cpu = WORKER, .other = task(WORKER));
		EVENT(us + 10, WORKER, KERNEL_RETURN, .amount = 512);
	}
	assert_string_equal(path_until(1000),
	                    "(cpu) 100 (cpu in pread64) 200 (disk in pread64) 700");
	assert_string_equal(value(DISK_READS_KEY), "100");
	assert_string_equal(value(DISK_SEEKS_KEY), "49");
	assert_string_equal(value(DISK_SEEK_BYTES_KEY), "50176");
	assert_string_equal(value(metric_key(METRIC_BYTES_READ)), "51200");
}

TEST(the_oldest_states_make_room)
{
	for (int64_t us = 0; us < 1000; us += 10) {
		block(us + 5, WORKER, "nanosleep", REST_INTERRUPTIBLE);
		wake(us + 10, WORKER, WAKER_TIMER, IDLE);
	}
	timelines_forget(timelines, 0, 20 * sizeof(struct stretch));
	const struct timeline *worker = timelines_find(timelines, PID, WORKER);
	assert_in_range(worker->stretches.count, 10, 20);
	assert_int_equal(vec_last(&worker->stretches)->period.end_ns, 1000 * NS_PER_US);
}

TEST(a_thread_that_exits_without_its_ids_is_forgotten)
{
	resume(10, WORKER);
	timelines_add(timelines, &(struct kernel_event){ .type = KERNEL_SWITCH,
	                                                 .time_ns = 20 * NS_PER_US,
	                                                 .cpu = WORKER,
	                                                 .task.is_followed = true,
	                                                 .rest = REST_DEAD });
	timelines_advance(timelines, 100 * NS_PER_US);
	timelines_forget(timelines, 50 * NS_PER_US, SIZE_MAX);
	assert_null(timelines_find(timelines, PID, WORKER));
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, begin, end)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(a_wait_goes_on_in_the_holder_and_not_in_who_passed_the_lock_on),
		CASE(an_interrupt_is_not_the_fault_of_the_thread_that_it_interrupts),
		CASE(a_call_that_a_stop_restarts_is_still_the_same_wait),
		CASE(a_poll_that_a_thread_s_signal_ends_waited_for_that_thread),
		CASE(a_wait_that_a_stop_cuts_up_is_told_by_its_end),
		CASE(the_hog_is_who_ran_longest_and_not_who_ran_last),
		CASE(a_thread_is_throttled_when_the_one_ahead_of_it_is),
		CASE(time_that_the_thread_s_clock_lacks_was_stolen),
		CASE(lost_events_leave_the_time_unknown),
		CASE(so_does_an_event_that_cannot_follow),
		CASE(a_wake_may_overtake_the_switch),
		CASE(faults_in_a_row_are_one_stretch_and_work_between_them_is_not),
		CASE(many_reads_are_folded_and_still_add_up),
		CASE(the_oldest_states_make_room),
		CASE(a_thread_that_exits_without_its_ids_is_forgotten),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
