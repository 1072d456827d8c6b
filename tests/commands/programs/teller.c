/* teller PASSWORD PIN [patient]: serves its own requests, whose variables and arguments are those
 * secrets, and says how often it worked out the password. A patient one counts only the requests
 * from when Pythia has switched its points on. */
#include <pythia/pythia.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define REQUESTS 20
#define ROWS 424242

static int password_reads;
static volatile long total;

long check_pin(long pin, long rows);

__attribute__((noinline)) long check_pin(long pin, long rows)
{
	total += rows;
	return pin;
}

static const char *read_password(char **argv)
{
	password_reads++;
	return argv[1];
}

int main(int argc, char **argv)
{
	if (argc < 3)
		return 2;
	volatile long pin = strtol(argv[2], NULL, 10), rows = ROWS;
	for (int count = 0; count < REQUESTS;) {
		usleep(2000);
		PYTHIA_SERVER(request, "withdraw", NULL);
		PYTHIA_STRING(&request, "Password", read_password(argv));
		PYTHIA_STRING(&request, "currency", "doubloons");
		total += check_pin(pin, rows);
		PYTHIA_SPAN(receipt, "receipt");
		count += argc == 3 || receipt.active;
	}
	fprintf(stderr, "the password was read %d times\n", password_reads);
	return 0;
}
