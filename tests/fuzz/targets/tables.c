/* The region's tables of flows, probes and a hunt, with anything written to them: as the node reads
 * them, and as another process's agent reads the letters. */
#include <unistd.h>

#include "base/units.h"
#include "base/workers.h"
#include "fuzz/checks.h"
#include "fuzz/edits.h"
#include "node/native/addresses.h"
#include "node/native/pulses/pulses.h"
#include "node/native/shortfalls.h"
#include "report/render.h"
#include "runtime/agent/mail.h"

#define TABLE_ROWS 8 /* of each table: more would only dilute the edits */
#define THRESHOLD_NS (10 * NS_PER_MS)
#define LETTER_KEY 0 /* its letters are the table's first */

/* What mail.c needs of the runtime. */
struct process process;

bool agent_can_read(const void *bytes UNUSED, size_t size UNUSED)
{
	return true;
}

static void *return_at_once(void *context)
{
	return context;
}

/* The sentry reads the log once more when it is stopped, and does so on the caller's thread. */
STAND_IN(int, workers_start_quiet, pthread_t *started, void *(*run)(void *)UNUSED,
         void *context UNUSED, struct error *err UNUSED)
{
	return -pthread_create(started, NULL, return_at_once, NULL);
}

/* The ids in the tables are anybody's. */
STAND_IN(pid_t, procfs_find_thread, pid_t pid UNUSED, pid_t own_id)
{
	return own_id;
}

STAND_IN(bool, addresses_has_listener, pid_t pid)
{
	return pid == getpid() ? REAL(addresses_has_listener)(pid) : pid % 2;
}

static struct message message_of(const char *text)
{
	return (struct message){ text, strlen(text) };
}

/* A process that has one request stall, hold up another, and send a message. */
static void fill_tables(struct wire_region *shared)
{
	shared->processes[0] = (struct wire_process){ .pid = 1, .serial = 1 };
	struct wire_lapse lapse = { .start_ticks = NS_PER_S,
		                    .end_ticks = NS_PER_S + 3 * THRESHOLD_NS,
		                    .tid = 1,
		                    .pulse = { .turn_ticks = NS_PER_S, .request_count = 2 } };
	for (; lapse.kind <= WIRE_LAPSE_FORK; lapse.kind++) {
		lapse.serial = ++shared->hunt.lapse_count;
		lapse.trace.low = lapse.serial + 1;
		shared->hunt.lapses[lapse.serial - 1] = lapse;
	}
	process = (struct process){ shared, .clock = WIRE_CLOCK_MONOTONIC };
	shared->flows.letter_life_ticks = INT64_MAX;
	mail_post(LETTER_KEY, (struct wire_letter){ .parent = 1 }, message_of("GET /"));
}

static void edit_tables(struct wire_region *shared, struct slice edits)
{
	struct wire_flows *flows = &shared->flows;
	const struct area areas[] = {
		{ &shared->hunt, offsetof(struct wire_hunt, lapses) },
		{ shared->hunt.lapses, TABLE_ROWS * sizeof(*shared->hunt.lapses) },
		{ shared->processes, TABLE_ROWS * sizeof(*shared->processes) },
		{ shared->probes, TABLE_ROWS * sizeof(*shared->probes) },
		{ flows, offsetof(struct wire_flows, listening) },
		{ &flows->encrypted, offsetof(struct wire_flows, destinations[TABLE_ROWS]) -
		                             offsetof(struct wire_flows, encrypted) },
		{ flows->letter_keys, TABLE_ROWS * sizeof(*flows->letter_keys) },
		{ flows->letters, TABLE_ROWS * sizeof(*flows->letters) },
	};
	edits_apply_all(edits, areas, ARRAY_LEN(areas));
}

/* Returns whether the letter was still there. */
static bool check_letters(void)
{
	struct wire_letter letter = { 0 };
	bool is_found = mail_claim(LETTER_KEY, true, message_of("GET /"), &letter);
	mail_post(LETTER_KEY, letter, message_of("200"));
	mail_retract(LETTER_KEY, letter.parent);
	return is_found;
}

static void add_probe(struct probes *probes)
{
	uint32_t index =
		probes_add_function(probes, SYMBOL("shop"), NULL, NULL, SYMBOL("query"), true);
	vec_push(&probes->all, (struct probe){ .named_by = index });
	vec_push(&probes->functions.items[index].probes, 0);
	probes_publish(probes);
}

static void check_probe(struct probes *probes, const struct wire_region *shared)
{
	probes_cool(probes);
	probes_publish(probes);
	struct wire_probe published = shared->probes[WIRE_BUILTIN_COUNT];
	assert(published.gate && !published.is_hot && !published.role && !published.advised);
}

/* Returns whether a stall was found. */
static bool check_report(const struct crew *crew, struct pulses *pulses, struct hunter *hunter)
{
	struct report report = { 0 };
	pulses_stop(pulses);
	hunter_settle(hunter, 0, true);
	hunter_report(hunter, &report);
	pulses_warn(pulses, &report.warnings);
	shortfalls_warn(crew, &report.warnings);

	struct buffer text = { 0 };
	FILE *out = buffer_open(&text);
	report_write_json(out, &report);
	fflush(out);
	check_json(&text);
	report_write_text(out, &report);
	fclose(out);
	bool has_found = report.findings.count;
	buffer_free(&text);
	report_free(&report);
	return has_found;
}

static bool play(struct crew *crew, struct slice edits)
{
	struct wire_region *shared = collector_region(crew->probes->collector)->shared;
	struct hunter *hunter = hunter_new(THRESHOLD_NS, crew->options->config);
	struct pulses *pulses = NULL;
	int rc = pulses_start(crew, NULL, hunter, &pulses, &(struct error){ 0 });
	assert(!rc);
	add_probe(crew->probes);
	fill_tables(shared);
	edit_tables(shared, edits);

	check_probe(crew->probes, shared);
	bool is_sound = check_letters();
	is_sound &= check_report(crew, pulses, hunter);
	pulses_free(pulses);
	hunter_free(hunter);
	return is_sound;
}

bool fuzz_tables(struct slice input)
{
	struct config config = config_default();
	struct native_options options = { .config = &config };
	struct probes probes = { 0 };
	struct crew crew = { .probes = &probes, .options = &options };
	int rc = collector_open(WIRE_CLOCK_MONOTONIC, &probes.collector, &(struct error){ 0 });
	assert(!rc);
	bool is_sound = play(&crew, input);
	probes_free(&probes);
	collector_close(probes.collector);
	config_free(&config);
	return is_sound;
}
