/* What a loop keeps for its reports. */
#include "control/exhibits.h"
#include "control/fixture.h"
#include "control/outline.h"
#include "support/unit.h"

static struct investigation *add_type(struct scene *scene)
{
	vec_push(&scene->investigations, investigation_new(SYMBOL("web a")));
	return *vec_last(&scene->investigations);
}

static void free_scene(struct scene *scene)
{
	vec_for_each(each, &scene->investigations)
		investigation_free(*each);
	vec_free(&scene->investigations);
	points_free(&scene->points);
}

/* Its id is its number, and so is its start. */
static void add_requests(struct investigation *investigation, uint64_t first, uint64_t last)
{
	struct arena arena = { 0 };
	struct trace request = fixture_trace("a(b)", &arena);
	for (uint64_t number = first; number <= last; number++) {
		request.spans[0].trace.low = number;
		request.spans[0].start_ns = (int64_t)number;
		window_add(&investigation->window, &request);
	}
	window_trim(&investigation->window, SIZE_MAX, 0);
	arena_free(&arena);
}

TEST(a_finding_keeps_its_requests_when_the_window_has_moved_on)
{
	struct config config = config_default();
	struct scene scene = { .config = &config };
	struct investigation *investigation = add_type(&scene);
	add_requests(investigation, 1, 100);
	struct frame frame = fixture_frame('b');
	struct finding finding = { .blamed = frame, .place.operation = frame, .example_count = 1 };
	finding.examples[0].trace = trace_id_text((struct trace_id){ .low = 7 }, false);
	vec_push(&investigation->held, (struct held){ .finding = finding });
	investigation->since_ns = 91;

	exhibit_list exhibits = { 0 };
	exhibits_update(&exhibits, &scene);
	add_requests(investigation, 101, 100 + WINDOW_REQUESTS_MAX);
	exhibits_update(&exhibits, &scene);
	struct selection listed = { 0 };
	exhibits_list_requests(&exhibits, &scene, &(struct report){ 0 }, &listed);
	assert_int_equal(listed.requests.count, 1 + 10 + WINDOW_REQUESTS_MAX);
	assert_int_equal(listed.requests.items[0].spans[0].trace.low, 7);
	assert_int_equal(listed.requests.items[1].spans[0].trace.low, 91);

	investigation->held.count = 0;
	exhibits_update(&exhibits, &scene);
	assert_int_equal(exhibits.count, 0);
	selection_free(&listed);
	exhibits_free(&exhibits);
	free_scene(&scene);
}

TEST(a_tree_that_is_cut_keeps_the_way_to_what_is_on)
{
	struct scene scene = { .points = fixture_points("abcdefghijklmnopqrstuvwxyz") };
	struct investigation *investigation = add_type(&scene);
	struct arena arena = { 0 };
	enum {
		CALLEES = 12
	};
	for (int i = 0; i <= CALLEES * CALLEES * CALLEES; i++) {
		char *outline =
			arena_printf(&arena, "a(%c(%c(%c)))", 'b' + i % CALLEES,
		                     'b' + i / CALLEES % CALLEES, 'b' + i / CALLEES / CALLEES);
		bool is_last = i == CALLEES * CALLEES * CALLEES;
		struct trace request = fixture_trace(is_last ? "a(y(z))" : outline, &arena);
		context_tree_learn(&investigation->tree, &scene.points, &request);
	}
	scene.points.all.items['z' - 'a'].on = true;

	struct search_space space = outline_search_space(&scene);
	const struct type_tree *tree = space.trees.items;
	assert_int_equal(tree->contexts.count, 1000);
	assert_int_equal(tree->contexts.count + tree->omitted, investigation->tree.nodes.count);
	assert_string_equal(tree->contexts.items[2].point.name->text, "z");
	assert_int_equal(tree->contexts.items[2].setting, SETTING_ON);
	assert_int_equal(tree->contexts.items[2].parent, 1);
	search_space_free(&space);
	arena_free(&arena);
	free_scene(&scene);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_finding_keeps_its_requests_when_the_window_has_moved_on),
		cmocka_unit_test(a_tree_that_is_cut_keeps_the_way_to_what_is_on),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
