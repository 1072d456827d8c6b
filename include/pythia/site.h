/* What the macros of pythia.h expand to. Programs do not use these names themselves, but they are
 * compiled in, so this is part of the library's ABI: it can grow and never change.
 *
 * Each use of a macro makes one static site. Sites are registered when their executable or shared
 * library is loaded, which gives each an index into the gates: a byte per point, in memory that
 * Pythia writes. A point that is off costs the test of that byte. */
#ifndef PYTHIA_SITE_H
#define PYTHIA_SITE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if __has_attribute(noplt)
#define PYTHIA_API __attribute__((visibility("default"), nothrow, noplt))
#else
#define PYTHIA_API __attribute__((visibility("default"), nothrow))
#endif

#define PYTHIA_RARELY_(condition) __builtin_expect((condition) != 0, 0)

enum pythia_site_kind {
	PYTHIA_SITE_SPAN,
	PYTHIA_SITE_EVENT,
	PYTHIA_SITE_VARIABLE,
	PYTHIA_SITE_SKELETON,
	PYTHIA_SITE_CLIENT,
	PYTHIA_SITE_SERVER,
	PYTHIA_SITE_CONSUMER
};

struct pythia_site {
	uint32_t index; /* 0 until registered */
	uint32_t kind;  /* enum pythia_site_kind */
	const char *name, *file;
	uint64_t line;
	uint64_t reserved[2];
};

/* It may be moved by copying, and ended on another thread. */
struct pythia_span {
	uint64_t active; /* 0 if the library has nothing to do for this span */
	uint64_t opaque[15];
};

#ifdef __cplusplus
extern "C" {
#endif

extern __attribute__((visibility("default"))) const uint8_t *pythia_gates;

PYTHIA_API void pythia_register(struct pythia_site *site);
PYTHIA_API void pythia_span_begin(struct pythia_span *span, struct pythia_site *site);
PYTHIA_API void pythia_skeleton_begin(struct pythia_span *span, struct pythia_site *site,
                                      const char *traceparent, const char *baggage);
PYTHIA_API void pythia_span_end(struct pythia_span *span);

PYTHIA_API bool pythia_wants(const struct pythia_span *span, struct pythia_site *site);
PYTHIA_API void pythia_put_int(const struct pythia_span *span, const struct pythia_site *site,
                               int64_t value);
PYTHIA_API void pythia_put_double(const struct pythia_span *span, const struct pythia_site *site,
                                  double value);
PYTHIA_API void pythia_put_bool(const struct pythia_span *span, const struct pythia_site *site,
                                bool value);
PYTHIA_API void pythia_put_string(const struct pythia_span *span, const struct pythia_site *site,
                                  const char *value);

#ifdef __cplusplus
}
#endif

/* The byte needs no atomic load, which would cost an instruction: its address is new each time. */
static inline uint8_t pythia_gate_(const struct pythia_site *site)
{
	const uint8_t *gates = __atomic_load_n(&pythia_gates, __ATOMIC_RELAXED);
	return gates[__atomic_load_n(&site->index, __ATOMIC_RELAXED)];
}

/* PYTHIA_SITE_(name, kind) declares `pythia_site_`, a pointer to the site of this place. */
#ifdef __cplusplus

/* Compilers cannot put the statics of inline functions and templates in a named section, so each
 * site is a static member with an initialiser of its own. Hidden, they do not prevent dlclose(). */
extern "C++" {
template <class Place> struct __attribute__((visibility("hidden"))) pythia_site_of_ {
	static pythia_site site;
	static const bool registered;

	static pythia_site *get()
	{
		static_cast<void>(&registered);
		return &site;
	}
};

template <class Place> pythia_site pythia_site_of_<Place>::site = Place::describe();
template <class Place>
const bool pythia_site_of_<Place>::registered = (pythia_register(&site), true);
}

#define PYTHIA_SITE_(name, kind)                                                                   \
	struct pythia_place_ {                                                                     \
		static constexpr pythia_site describe()                                            \
		{                                                                                  \
			return { 0, kind, "" name, __FILE__, __LINE__, { 0, 0 } };                 \
		}                                                                                  \
	};                                                                                         \
	pythia_site *const pythia_site_ = pythia_site_of_<pythia_place_>::get()

#else

#if __has_attribute(retain)
#define PYTHIA_LISTED_ __attribute__((section("pythia_sites"), used, retain))
#else
#define PYTHIA_LISTED_ __attribute__((section("pythia_sites"), used))
#endif

#define PYTHIA_SITE_(name, kind)                                                                   \
	static struct pythia_site pythia_place_ = {                                                \
		0, kind, "" name, __FILE__, __LINE__, { 0, 0 }                                     \
	};                                                                                         \
	static struct pythia_site *const pythia_site_ PYTHIA_LISTED_ = &pythia_place_

/* The linker gives each executable and shared library its own copy of these three. */
extern struct pythia_site *const __start_pythia_sites[] __attribute__((weak, visibility("hidden")));
extern struct pythia_site *const __stop_pythia_sites[] __attribute__((weak, visibility("hidden")));
extern bool pythia_module_registered_;
__attribute__((weak, visibility("hidden"))) bool pythia_module_registered_;

__attribute__((constructor)) static void pythia_register_module_(void)
{
	if (pythia_module_registered_)
		return;
	pythia_module_registered_ = true;
	for (struct pythia_site *const *at = __start_pythia_sites; at != __stop_pythia_sites; at++)
		pythia_register(*at);
}

#endif

#define PYTHIA_SCOPED_(span) struct pythia_span span __attribute__((cleanup(pythia_end)))

#define PYTHIA_SWITCHED_(span, name, kind)                                                         \
	do {                                                                                       \
		PYTHIA_SITE_(name, kind);                                                          \
		struct pythia_span *const pythia_span_ = (span);                                   \
		pythia_span_->active = 0;                                                          \
		if (PYTHIA_RARELY_(pythia_gate_(pythia_site_)))                                    \
			pythia_span_begin(pythia_span_, pythia_site_);                             \
	} while (0)

/* The headers are a traceparent, and perhaps baggage. */
#define PYTHIA_RECEIVED_(span, name, kind, ...)                                                    \
	PYTHIA_ALWAYS_(span, name, kind, __VA_ARGS__, NULL, NULL)

#define PYTHIA_ALWAYS_(span, name, kind, traceparent, baggage, ...)                                \
	do {                                                                                       \
		PYTHIA_SITE_(name, kind);                                                          \
		pythia_skeleton_begin(span, pythia_site_, traceparent, baggage);                   \
	} while (0)

#define PYTHIA_VARIABLE_(span, name, put, ...)                                                     \
	do {                                                                                       \
		PYTHIA_SITE_(name, PYTHIA_SITE_VARIABLE);                                          \
		const struct pythia_span *const pythia_span_ = (span);                             \
		if (PYTHIA_RARELY_(pythia_gate_(pythia_site_)) &&                                  \
		    pythia_wants(pythia_span_, pythia_site_))                                      \
			put(pythia_span_, pythia_site_, (__VA_ARGS__));                            \
	} while (0)

#endif
