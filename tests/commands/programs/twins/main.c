/* Has two static functions of one name, with different parameters. */
void process_elsewhere(int rows);

static volatile int total;

__attribute__((noinline)) static void process(int bytes)
{
	total += bytes;
}

int main(int argc, char **argv __attribute__((unused)))
{
	process(argc + 6);
	process_elsewhere(argc + 40);
	return 0;
}
