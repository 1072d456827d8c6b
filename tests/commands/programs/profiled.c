/* Built with -finstrument-functions, for LTTng to record. One order in five waits for stock. */
#include <unistd.h>

#define ORDERS 150

static void check_stock(int order)
{
	if (order % 5 == 0)
		usleep(15000);
}

static void write_receipt(void)
{
	usleep(100);
}

static void handle_order(int order)
{
	check_stock(order);
	write_receipt();
}

int main(void)
{
	for (int order = 0; order < ORDERS; order++)
		handle_order(order);
	return 0;
}
