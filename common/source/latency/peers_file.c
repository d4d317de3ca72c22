#include "source/latency/peers_file.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/hostlist.h"
#include "base/text.h"
#include "model/finding.h"
#include "source/files/text_file.h"

#define DIGITS "0123456789"
/* What a spreadsheet or a list in another language leaves around a name. */
#define WRAPPING " ,;\"'"

/* SplitMix64's last step: like names must not be neighbours on the ring. */
uint64_t ibs_peer_place(const char *name)
{
	uint64_t z = ibs_text_hash(name);

	z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
	return z ^ z >> 31;
}

/* Returns why @name cannot be probed, or NULL. It may rewrite it. */
static const char *tidy(char name[IBS_NAME_SIZE])
{
	static const char no_host[] = "is the address of no single host";
	struct in6_addr six;
	struct in_addr four;
	size_t length = strlen(name);

	if (inet_pton(AF_INET, name, &four) == 1)
		return !four.s_addr || ntohl(four.s_addr) >= 0xe0000000 ?
			       no_host :
			       NULL;
	if (inet_pton(AF_INET6, name, &six) == 1) {
		inet_ntop(AF_INET6, &six, name, IBS_NAME_SIZE);
		if (IN6_IS_ADDR_LINKLOCAL(&six))
			return "is link-local: give a global address";
		return IN6_IS_ADDR_MULTICAST(&six) ||
				       IN6_IS_ADDR_UNSPECIFIED(&six) ?
			       no_host :
			       NULL;
	}
	if (length > 1 && name[length - 1] == '.' && name[length - 2] != '.')
		name[--length] = '\0';
	for (char *at = name; *at; at++)
		if (*at >= 'A' && *at <= 'Z')
			*at += 'a' - 'A';
	/* The resolver would take "10.1" and "010.0.0.1" for other hosts. */
	if (strspn(name, DIGITS ".") == length || inet_aton(name, &four))
		return "is no whole address: write four numbers up to 255, "
		       "without leading zeros";
	if (strspn(name, DIGITS "abcdefghijklmnopqrstuvwxyz._-") < length ||
	    strchr(".-", name[0]) || strstr(name, ".."))
		return "is no host name or address: give one alone, without a "
		       "port or a prefix length";
	return NULL;
}

struct addition {
	struct ibs_peers *peers;
	struct ibs_error *err;
};

static int add_name(void *context, const char *given)
{
	const struct addition *self = context;
	struct ibs_peers *peers = self->peers;
	char name[IBS_NAME_SIZE], shown[61];

	snprintf(name, sizeof(name), "%s", given);

	const char *fault = strlen(given) < sizeof(name) ?
				    tidy(name) :
				    "is too long: give its address";
	size_t size = strlen(name) + 1;

	if (fault) {
		ibs_text_clean(shown, sizeof(shown), given, strlen(given));
		return ibs_fail(self->err, EINVAL, "\"%s\" %s", shown, fault);
	}
	if (peers->count == IBS_MAX_PEERS)
		return ibs_fail(self->err, E2BIG,
				"there are more than %d peers: list those of "
				"one fabric",
				IBS_MAX_PEERS);
	if (ibs_array_reserve(peers->items, peers->capacity,
			      peers->count + 1) ||
	    ibs_array_reserve(peers->text, peers->text_capacity,
			      peers->text_length + size))
		return ibs_fail_memory(self->err);
	peers->items[peers->count++] =
		(struct ibs_peer){ ibs_peer_place(name), peers->text_length };
	memcpy(peers->text + peers->text_length, name, size);
	peers->text_length += size;
	return 0;
}

int ibs_peers_add(struct ibs_peers *peers, const char *item,
		  struct ibs_error *err)
{
	struct addition addition = { peers, err };

	if (!strchr(item, '['))
		return add_name(&addition, item);
	return ibs_hostlist_expand(item, IBS_HOSTLIST_SLURM, add_name,
				   &addition, err);
}

static int compare(const void *left, const void *right, void *text)
{
	const struct ibs_peer *a = left, *b = right;

	if (a->place != b->place)
		return a->place < b->place ? -1 : 1;
	return strcmp((char *)text + a->name, (char *)text + b->name);
}

void ibs_peers_sort(struct ibs_peers *peers)
{
	struct ibs_peer *items = peers->items;
	uint32_t kept = 1;

	if (!peers->count)
		return;
	qsort_r(items, peers->count, sizeof(*items), compare, peers->text);
	for (uint32_t i = 1; i < peers->count; i++)
		if (compare(&items[kept - 1], &items[i], peers->text))
			items[kept++] = items[i];
	peers->count = kept;
}

/* A second word may be another host, or this one's alias, rack or slots. */
static bool has_columns(const char *item)
{
	bool in_brackets = false;

	for (; *item; item++) {
		if (*item == '[' || *item == ']')
			in_brackets = *item == '[';
		if (strchr(WRAPPING, *item) && !(in_brackets && *item == ','))
			return true;
	}
	return false;
}

static int parse_line(struct ibs_peers *peers, char *line,
		      struct ibs_error *err)
{
	char *item = line + strspn(line, WRAPPING), *end = strchrnul(item, '#');

	while (end > item && strchr(WRAPPING, end[-1]))
		end--;
	*end = '\0';
	if (has_columns(item))
		return ibs_fail(err, EINVAL,
				"\"%.60s\" is more than one word: give one "
				"host a line, and put a # before anything else",
				item);
	return *item ? ibs_peers_add(peers, item, err) : 0;
}

static int parse_lines(struct ibs_lines *lines, struct ibs_peers *peers,
		       struct ibs_error *err)
{
	struct ibs_error why;
	int rc;

	while ((rc = ibs_lines_next_or_skip(lines, &why))) {
		if (rc > 0)
			rc = parse_line(peers, lines->text, &why);
		if (rc == -E2BIG || rc == -ENOMEM) {
			ibs_lines_error(lines, lines->number, err, "%s",
					why.text);
			return rc;
		}
		if (rc && !peers->bad_lines++)
			ibs_lines_error(lines, lines->number, &peers->first_bad,
					"%s", why.text);
	}
	if (peers->bad_lines && !peers->count)
		return ibs_fail(err, EINVAL, "%s", peers->first_bad.text);
	return 0;
}

int ibs_peers_parse(const char *name, const void *bytes, size_t size,
		    struct ibs_peers *peers, struct ibs_error *err)
{
	struct ibs_lines lines;
	int rc = ibs_lines_begin(&lines, name, bytes, size, err);

	*peers = (struct ibs_peers){ 0 };
	if (rc)
		return rc;
	rc = parse_lines(&lines, peers, err);
	ibs_lines_end(&lines);
	if (rc)
		ibs_peers_release(peers);
	else
		ibs_peers_sort(peers);
	return rc;
}

int ibs_peers_load(const char *path, struct ibs_peers *peers,
		   struct ibs_error *err)
{
	struct ibs_file file;
	int rc = ibs_file_load(path, &file, err);

	*peers = (struct ibs_peers){ 0 };
	if (rc)
		return rc;
	rc = ibs_peers_parse(path, file.bytes, file.size, peers, err);
	free(file.bytes);
	return rc;
}

void ibs_peers_release(struct ibs_peers *peers)
{
	free(peers->items);
	free(peers->text);
	*peers = (struct ibs_peers){ 0 };
}
