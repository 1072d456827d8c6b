#include "formats/ctf/files/metadata.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/slice.h"

#define PACKET_MAGIC 0x75d11d57
#define HEAD_BYTES 64

struct __attribute__((packed)) packet_header {
	uint32_t magic;
	uint8_t uuid[16];
	uint32_t checksum, content_bits, packet_bits;
	uint8_t compression, encryption, checksum_scheme, major, minor;
};

static int open_metadata(const char *folder)
{
	char path[PATH_MAX];
	snprintf(path, sizeof(path), "%s/metadata", folder);
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

/* Returns whether a packet starts there. Its sizes come in this machine's byte order. */
static bool read_header(int fd, off_t offset, struct packet_header *header)
{
	if (pread(fd, header, sizeof(*header), offset) != sizeof(*header))
		return false;
	if (header->magic != __builtin_bswap32(PACKET_MAGIC))
		return header->magic == PACKET_MAGIC;
	header->content_bits = __builtin_bswap32(header->content_bits);
	header->packet_bits = __builtin_bswap32(header->packet_bits);
	return true;
}

static enum ctf_version version_of(int fd)
{
	struct packet_header header;
	if (read_header(fd, 0, &header))
		return header.major == 2 ? CTF_2 : CTF_1;

	char head[HEAD_BYTES];
	ssize_t length = pread(fd, head, sizeof(head), 0);
	if (length <= 0)
		return CTF_NONE;
	if (head[0] == '\x1e')
		return CTF_2;
	return memmem(head, length, "/* CTF", strlen("/* CTF")) ? CTF_1 : CTF_NONE;
}

enum ctf_version ctf_folder_version(const char *path)
{
	int fd = open_metadata(path);
	if (fd < 0)
		return CTF_NONE;
	enum ctf_version version = version_of(fd);
	close(fd);
	return version;
}

int ctf_folder_check(const char *path, struct error *err)
{
	int fd = open_metadata(path);
	if (fd < 0)
		return error_from_errno(err, "cannot open its metadata");
	off_t size = lseek(fd, 0, SEEK_END);
	struct packet_header header;
	int rc = 0;
	for (off_t at = 0; !rc && read_header(fd, at, &header);
	     at += header.packet_bits / CHAR_BIT) {
		if (header.packet_bits < CHAR_BIT || at + header.content_bits / CHAR_BIT > size)
			rc = error_set(err, -EBADMSG,
			               "its metadata is cut off or damaged at byte %lld",
			               (long long)at);
	}
	close(fd);
	return rc;
}
