#include "node/outside/stacks/perf_map.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/text.h"
#include "checkup/procfs.h"
#include "node/procfs.h"

#define REGION_BITS 14
#define CODE_BYTES_MAX (4 << 20)
#define NAME_BYTES_MAX 400
#define LINE_BYTES_MAX 4096
#define NAMES_BYTES_MAX (128 << 20)
#define LINKS_MAX (2 << 20)
#define SEARCH_STEPS_MAX 4096
#define READ_BYTES (64 << 10)
#define REFRESH_BYTES_MAX (16 << 20)

struct perf_entry {
	uint64_t start, size;
	const char *name;
};

struct perf_link {
	uint32_t entry, older;
};

void perf_map_free(struct perf_map *map)
{
	vec_free(&map->entries);
	vec_free(&map->links);
	map_free(&map->newest_links);
	arena_free(&map->names);
	buffer_free(&map->unfinished_line);
	*map = (struct perf_map){ 0 };
}

static bool read_hex(struct slice *rest, uint64_t *out)
{
	struct slice word = slice_cut(rest, ' ');
	if (slice_starts_with(word, "0x"))
		word = slice_range(word, 2, word.length);
	*out = 0;
	for (size_t i = 0; i < word.length; i++) {
		int digit = tolower((unsigned char)word.data[i]);
		if (!isxdigit(digit))
			return false;
		*out = *out << 4 | (uint64_t)(isdigit(digit) ? digit - '0' : digit - 'a' + 10);
	}
	return word.length && word.length <= 2 * sizeof(*out);
}

static void add_entry(struct perf_map *map, struct perf_entry entry, struct slice name)
{
	struct buffer valid = { 0 };
	utf8_repair(&valid, name);
	name = utf8_truncate(buffer_slice(&valid), NAME_BYTES_MAX);
	entry.name = arena_string(&map->names, name);
	map->name_bytes += name.length;
	buffer_free(&valid);

	uint64_t last = (entry.start + entry.size - 1) >> REGION_BITS;
	for (uint64_t region = entry.start >> REGION_BITS; region <= last; region++) {
		vec_push(&map->links, (struct perf_link){ map->entries.count,
		                                          map_get(&map->newest_links, region, 0) });
		map_set(&map->newest_links, region, 0, map->links.count - 1);
	}
	vec_push(&map->entries, entry);
	map->is_full = map->links.count >= LINKS_MAX || map->name_bytes >= NAMES_BYTES_MAX;
}

static void add_line(struct perf_map *map, struct slice line)
{
	struct perf_entry entry;
	if (!line.length || map->is_full)
		return;
	if (!read_hex(&line, &entry.start) || !read_hex(&line, &entry.size) || !line.length ||
	    !*line.data || entry.size > CODE_BYTES_MAX || entry.start + entry.size < entry.start)
		map->bad_lines++;
	else if (entry.size)
		add_entry(map, entry, line);
}

void perf_map_add_text(struct perf_map *map, struct slice text)
{
	struct buffer *line = &map->unfinished_line;
	while (text.length) {
		bool is_whole = memchr(text.data, '\n', text.length);
		struct slice piece = slice_cut(&text, '\n');
		piece.length = MIN(piece.length, LINE_BYTES_MAX - line->length);
		buffer_append(line, piece);
		if (is_whole) {
			add_line(map, slice_trim(buffer_slice(line)));
			buffer_clear(line);
		}
	}
}

const char *perf_map_name(const struct perf_map *map, uint64_t address)
{
	uint32_t link = map_get(&map->newest_links, address >> REGION_BITS, 0);
	for (size_t steps = 0; link != MAP_MISSING && steps < SEARCH_STEPS_MAX; steps++) {
		const struct perf_entry *entry = &map->entries.items[map->links.items[link].entry];
		if (address - entry->start < entry->size)
			return entry->name;
		link = map->links.items[link].older;
	}
	return NULL;
}

/* No link leads out of the process's root, and nothing is opened yet: that could have effects. */
static int locate(pid_t pid)
{
	int root = open(proc_path(pid, "root").text, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (root < 0)
		return -1;
	char path[48];
	snprintf(path, sizeof(path), "tmp/perf-%d.map", procfs_own_id(pid));
	struct open_how how = { .flags = O_PATH | O_NOFOLLOW | O_CLOEXEC,
		                .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS };
	int place = (int)syscall(SYS_openat2, root, path, &how, sizeof(how));
	close(root);
	return place;
}

/* Anybody can write to /tmp, and a hard link can lead to another user's file. */
static const char *objection_to(const struct stat *file, pid_t pid)
{
	struct task_status process;
	if (!S_ISREG(file->st_mode) || file->st_nlink > 1)
		return "it is not a plain file";
	if (!task_status_read(pid, &process) && file->st_uid && file->st_uid != process.uids[1])
		return "it belongs to another user";
	return NULL;
}

static void read_more(struct perf_map *map, int place)
{
	char path[32];
	snprintf(path, sizeof(path), "/proc/self/fd/%d", place);
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0) {
		map->refusal = "it cannot be opened";
		return;
	}
	char *bytes = NEW(char, READ_BYTES);
	for (size_t total = 0; total < REFRESH_BYTES_MAX && !map->is_full; total += READ_BYTES) {
		ssize_t length = pread(fd, bytes, READ_BYTES, (off_t)map->offset);
		if (length <= 0)
			break;
		map->offset += length;
		perf_map_add_text(map, (struct slice){ bytes, length });
	}
	free(bytes);
	close(fd);
}

void perf_map_refresh(struct perf_map *map, pid_t pid)
{
	int place = locate(pid);
	if (place < 0)
		return;
	struct stat file = { 0 };
	fstat(place, &file);
	if (file.st_ino != map->inode || (uint64_t)file.st_size < map->offset)
		perf_map_free(map); /* it has been written anew */
	map->was_found = true;
	map->inode = file.st_ino;
	if ((uint64_t)file.st_size > map->offset || !S_ISREG(file.st_mode)) {
		map->refusal = objection_to(&file, pid);
		if (!map->refusal)
			read_more(map, place);
	}
	close(place);
}
