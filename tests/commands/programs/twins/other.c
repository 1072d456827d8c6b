void process_elsewhere(int rows);

static volatile int total;

__attribute__((noinline)) static void process(int rows)
{
	total -= rows;
}

void process_elsewhere(int rows)
{
	process(rows);
}
