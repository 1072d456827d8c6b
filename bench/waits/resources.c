/* Steps that wait for a timer, memory, a peer or the disk. Machines differ much in the speed of
 * memory and disks, so those steps go on until their time is up. */
#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "plant.h"
#include "steps.h"
#include "work.h"

#define PAGE_BYTES 4096
#define CATALOG_BYTES (256 << 20)
#define CATALOG_CHAPTER_BYTES (64 * PAGE_BYTES)
#define RECORD_BYTES (16 << 10)
#define JOURNAL_RECORDS 256

static const char record[RECORD_BYTES] = "an order";
static int journal = -1;

void respect_rate_limit(struct order *order)
{
	int64_t delay_us = plant_delay_us(CAUSE_SLEEP, order->id);
	if (delay_us)
		usleep(delay_us);
	order->digest = work(order->digest, 3);
}

void expand_catalog(struct order *order)
{
	order->digest = work(order->digest, 9);
	int64_t delay_us = plant_delay_us(CAUSE_PAGE_FAULT, order->id);
	if (!delay_us)
		return;

	int64_t end_us = now_us() + delay_us;
	char *catalog = mmap(NULL, CATALOG_BYTES, PROT_READ | PROT_WRITE,
	                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (catalog == MAP_FAILED)
		err(EXIT_FAILURE, "cannot map the catalog");
	madvise(catalog, CATALOG_BYTES, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < CATALOG_BYTES; at += PAGE_BYTES) {
		if (at % CATALOG_CHAPTER_BYTES == 0 && now_us() > end_us)
			break;
		catalog[at] = 1;
	}
	munmap(catalog, CATALOG_BYTES);
	order->digest = scramble(order->digest);
}

/* The question tells the peer how long to take over it. */
void fetch_exchange_rate(struct order *order)
{
	int64_t message = plant_delay_us(CAUSE_NETWORK, order->id);
	if (order->peer >= 0 &&
	    (send(order->peer, &message, sizeof(message), MSG_NOSIGNAL) != sizeof(message) ||
	     recv(order->peer, &message, sizeof(message), MSG_WAITALL) != sizeof(message)))
		errx(EXIT_FAILURE, "the peer has gone");
	order->digest = work(order->digest, 4);
}

void append_journal(struct order *order)
{
	int64_t delay_us = plant_delay_us(CAUSE_DISK, order->id);
	for (int64_t end_us = now_us() + delay_us; delay_us && now_us() < end_us;) {
		order->digest = scramble(order->digest);
		off_t offset = order->digest % JOURNAL_RECORDS * RECORD_BYTES;
		if (pwrite(journal, record, RECORD_BYTES, offset) < 0 || fdatasync(journal))
			err(EXIT_FAILURE, "cannot write the journal");
	}
	order->digest = work(order->digest, 6);
}

void open_journal(void)
{
	char name[] = "journal-XXXXXX";
	journal = mkstemp(name);
	if (journal < 0 || unlink(name))
		err(EXIT_FAILURE, "cannot make a journal in the working folder");
	for (int i = 0; i < JOURNAL_RECORDS; i++) {
		if (write(journal, record, RECORD_BYTES) < 0)
			err(EXIT_FAILURE, "cannot fill the journal");
	}
	fsync(journal);
}
