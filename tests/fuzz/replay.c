/* Usage: fuzz FOLDER. Runs each target on its files in the folder's seeds/ and regressions/. */
#include <glob.h>

#include "fuzz/target.h"

static bool replay_file(const struct fuzz_target *target, const char *path)
{
	printf("%s\n", path);
	fflush(stdout); /* a failure ends the process */
	FILE *file = fopen(path, "re");
	assert(file);
	struct buffer content = { 0 };
	for (int byte; (byte = fgetc(file)) != EOF;)
		buffer_append_char(&content, (char)byte);
	fclose(file);

	char *exact = memory_duplicate(buffer_slice(&content).data, content.length, 1);
	bool is_sound = target->run((struct slice){ exact, content.length });
	free(exact);
	buffer_free(&content);
	return is_sound;
}

static glob_t list_inputs(const char *folder, const char *kind, const struct fuzz_target *target)
{
	struct buffer pattern = { 0 };
	buffer_printf(&pattern, "%s/%s/%s/*", folder, kind, target->name);
	glob_t paths = { 0 };
	glob(pattern.data, 0, NULL, &paths);
	buffer_free(&pattern);
	return paths;
}

static bool replay_target(const char *folder, const struct fuzz_target *target)
{
	glob_t seeds = list_inputs(folder, "seeds", target);
	glob_t regressions = list_inputs(folder, "regressions", target);
	size_t sound_count = 0;
	for (size_t i = 0; i < seeds.gl_pathc; i++) {
		if (replay_file(target, seeds.gl_pathv[i]))
			sound_count++;
		else
			printf("FAILED: that seed is refused\n");
	}
	for (size_t i = 0; i < regressions.gl_pathc; i++)
		replay_file(target, regressions.gl_pathv[i]);
	if (!seeds.gl_pathc)
		printf("FAILED: %s has no seeds\n", target->name);

	bool has_passed = sound_count && sound_count == seeds.gl_pathc;
	globfree(&seeds);
	globfree(&regressions);
	return has_passed;
}

int main(int count, char **arguments)
{
	assert(count == 2);
	bool has_passed = true;
	for (size_t i = 0; fuzz_target_at(i); i++)
		has_passed &= replay_target(arguments[1], fuzz_target_at(i));
	return has_passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
