#include "server/tokens.h"

#include <fcntl.h>
#include <gnutls/gnutls.h>
#include <limits.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/routes.h"

#define RANDOM_BYTES 24
#define TOKEN_MIN_BYTES 16
#define TOKEN_ALPHABET "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~+/="

static const struct {
	const char *file;
	unsigned rights;
} kinds[TOKEN_COUNT] = {
	{ "token", RIGHT_SEND | RIGHT_MONITOR | RIGHT_READ | RIGHT_CONTROL | RIGHT_NODE },
	{ "token.control", RIGHT_MONITOR | RIGHT_READ | RIGHT_CONTROL },
	{ "token.read", RIGHT_MONITOR | RIGHT_READ },
	{ "token.node", RIGHT_SEND | RIGHT_NODE },
	{ "token.send", RIGHT_SEND },
};

/* The file appears whole or not at all, and one that another server has just made is kept. */
static int create(const char *path, struct error *err)
{
	uint8_t random[RANDOM_BYTES];
	if (getentropy(random, sizeof(random)))
		return error_from_errno(err, "cannot make a token");
	char draft[PATH_MAX + sizeof(".XXXXXX")];
	snprintf(draft, sizeof(draft), "%s.XXXXXX", path);
	int fd = mkostemp(draft, O_CLOEXEC); /* with mode 0600 */
	if (fd < 0)
		return error_from_errno(err, "cannot create %s", path);

	char text[2 * RANDOM_BYTES + 1];
	for (size_t i = 0; i < RANDOM_BYTES; i++)
		snprintf(text + 2 * i, sizeof("ff"), "%02x", random[i]);
	int rc = 0;
	if (dprintf(fd, "%s", text) < 0 || fsync(fd) || (link(draft, path) && errno != EEXIST))
		rc = error_from_errno(err, "cannot write %s", path);
	close(fd);
	unlink(draft);
	return rc;
}

static int read_token(int fd, const char *path, char *out, struct error *err)
{
	struct stat status;
	char content[2 * TOKEN_MAX_BYTES] = "";
	ssize_t length = read(fd, content, sizeof(content) - 1);
	if (length < 0 || fstat(fd, &status))
		return error_from_errno(err, "cannot read %s", path);
	if (status.st_mode & S_IRWXO)
		return error_set(
			err, -EPERM,
			"%s is open to all users; chmod 600 it, or remove it for a new one", path);
	struct slice text = slice_trim((struct slice){ content, length });
	if (text.length < TOKEN_MIN_BYTES || text.length > TOKEN_MAX_BYTES ||
	    strspn(text.data, TOKEN_ALPHABET) < text.length)
		return error_set(
			err, -EINVAL,
			"%s must hold %d to %d letters and digits; remove it for a new one", path,
			TOKEN_MIN_BYTES, TOKEN_MAX_BYTES);
	memcpy(out, text.data, text.length);
	return 0;
}

static int load(const char *path, char *out, struct error *err)
{
	int rc = access(path, F_OK) ? create(path, err) : 0;
	if (rc)
		return rc;
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return error_from_errno(err, "cannot open %s", path);
	rc = read_token(fd, path, out, err);
	close(fd);
	return rc;
}

int tokens_load(struct tokens *tokens, const char *folder, struct error *err)
{
	*tokens = (struct tokens){ 0 };
	int rc = 0;
	for (size_t i = 0; i < TOKEN_COUNT && !rc; i++) {
		char path[PATH_MAX];
		snprintf(path, sizeof(path), "%s/%s", folder, kinds[i].file);
		rc = load(path, tokens->texts[i], err);
	}
	return rc;
}

unsigned tokens_rights_of(const struct tokens *tokens, struct slice offered)
{
	char padded[TOKEN_MAX_BYTES + 1] = "";
	if (offered.length)
		memcpy(padded, offered.data, MIN(offered.length, sizeof(padded)));
	unsigned rights = 0;
	for (size_t i = 0; i < TOKEN_COUNT; i++)
		rights |=
			kinds[i].rights * !gnutls_memcmp(padded, tokens->texts[i], sizeof(padded));
	return rights;
}

const char *tokens_file_for(unsigned right)
{
	size_t index = TOKEN_COUNT - 1;
	while (index && !(kinds[index].rights & right))
		index--;
	return kinds[index].file;
}
