/* Dates as spreadsheets and consoles export them: "15.03.2024 10:00", "3/15/2024, 1:00:00 PM",
 * "Mar 15, 2024 @ 10:00:00.250", "2024-03-15 10:00:00 +0000 UTC". */
#pragma once

#include "base/slice.h"

/* Of day and month, where both are numbers and the year comes last. */
enum date_order {
	DATE_ORDER_UNKNOWN,
	DATE_DAY_FIRST,
	DATE_MONTH_FIRST
};

/* What the date shows its order to be, if it does: 15/03/2024 or 1.3.2024, but not 1/3/2024. */
enum date_order date_order_shown(struct slice text);

/* To Unix nanoseconds. `order` is the table's; false if the date needs one and it is unknown. */
bool date_parse(struct slice text, enum date_order order, int64_t *out_ns);
