/* Scenarios in C++, whose sites are registered in another way. */
#include <stdexcept>

#include "subject.h"

template <class Row> inline void load()
{
	PYTHIA_SPAN(span, "template");
	PYTHIA_INT(&span, "size", sizeof(Row));
}

SCENARIO(cxx)
{
	PYTHIA_SKELETON(request, "request");
	try {
		[] {
			PYTHIA_SPAN(span, "lambda");
			load<char>();
			throw std::runtime_error("leaves the span");
		}();
	} catch (const std::runtime_error &) {
		load<int32_t>();
	}
}
