/* The upper levels of the call tree, which are never to blame. */
#include "steps.h"
#include "work.h"

#define STAGE static __attribute__((noinline)) void

STAGE authenticate(struct order *order)
{
	lookup_session(order);
	order->digest = work(order->digest, 8);
}

STAGE admit(struct order *order)
{
	respect_rate_limit(order);
	authenticate(order);
	order->digest = work(order->digest, 2);
}

STAGE find_products(struct order *order)
{
	resolve_alias(order);
	expand_catalog(order);
	order->digest = work(order->digest, 5);
}

STAGE convert_currency(struct order *order)
{
	fetch_exchange_rate(order);
	order->digest = work(order->digest, 2);
}

STAGE price_basket(struct order *order)
{
	score_offers(order);
	convert_currency(order);
	order->digest = work(order->digest, 6);
}

STAGE commit_basket(struct order *order)
{
	reserve_stock(order);
	append_journal(order);
	order->digest = work(order->digest, 3);
}

STAGE check_out(struct order *order)
{
	find_products(order);
	price_basket(order);
	commit_basket(order);
	order->digest = work(order->digest, 2);
}

STAGE render_receipt(struct order *order)
{
	scale_thumbnail(order);
	order->digest = work(order->digest, 10);
	compress_page(order);
}

void handle_order(struct order *order)
{
	admit(order);
	check_out(order);
	render_receipt(order);
}
