#include <string.h>

#include "base/memory.h"
#include "runtime/service_name.h"
#include "support/unit.h"

TEST(the_service_is_named_as_opentelemetry_would)
{
	static const struct {
		const char *service, *attributes, *wanted;
	} cases[] = {
		{ "", "", "fallback" },
		{ "cart", "service.name=other", "cart" },
		{ "", "a=b, service.name = cart ,c=d", "cart" },
		{ "", "service.namespace=shop,service.name=cart", "cart" },
		{ "", "my.service.name=other", "fallback" },
		{ "", "service.name=", "fallback" },
		{ "", "service.name=a%20b%2", "a b%2" },
		{ "", "service.name=longer than the buffer", "longer than" },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		char buffer[12];
		setenv("OTEL_SERVICE_NAME", cases[i].service, 1);
		setenv("OTEL_RESOURCE_ATTRIBUTES", cases[i].attributes, 1);
		const char *name =
			service_name_from_environment(buffer, sizeof(buffer), "fallback");
		CHECK(strcmp(name, cases[i].wanted) == 0, cases[i].attributes);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_service_is_named_as_opentelemetry_would),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
