#include "framework/database.h"

#include <pythia/pythia.h>

#include "framework/work.h"

static void execute(const char *verb, double ms)
{
	PYTHIA_SPAN(span, "execute statement");
	PYTHIA_STRING(&span, "db.operation.name", verb);
	work_ms(ms);
}

static void commit(void)
{
	PYTHIA_SPAN(span, "commit");
	work_ms(1);
}

void database_read(const char *table, unsigned rows)
{
	PYTHIA_SPAN(span, "database read");
	PYTHIA_STRING(&span, "db.collection.name", table);
	PYTHIA_INT(&span, "db.response.returned_rows", rows);
	execute("SELECT", 2);
}

void database_write(const char *table)
{
	PYTHIA_SPAN(span, "database write");
	PYTHIA_STRING(&span, "db.collection.name", table);
	execute("UPDATE", 2);
	commit();
}
