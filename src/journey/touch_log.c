/*
 * touch_log.c
 *		Stores touches, and pools the rare channels.
 */
#include "journey/touch_log.h"

#include "base/sort.h"
#include "journey/journey.h"

#define TOUCH_CONVERTED (UINT32_C(1) << 28)
#define TOUCH_BRAND (UINT32_C(1) << 29)

typedef struct __attribute__((packed, aligned(4), may_alias)) TouchRow
{
	uint64_t key[2];
	Instant at;
	double clicks;
	double seconds;
	uint32_t code;
} TouchRow;

typedef struct TouchScan
{
	const uint32_t *by_code;
	size_t fewest;
	TouchVisitor visit;
	void *context;
	Touch *touches;
	size_t capacity;
	TouchCounts counts;
} TouchScan;

void
touch_log_start(TouchLog *log, NameOrder order, uint64_t identity)
{
	StoreFormat *format = store_format_create(sizeof(TouchRow), offsetof(TouchRow, at),
											  offsetof(TouchRow, code), 1, identity);

	*log = (TouchLog){.channels = channels_create(format->dictionaries[0], order)};
	store_start(&log->store, format);
}

void
touch_log_add(TouchLog *log, const uint64_t key[2], Touch event)
{
	if (event.channel == NO_CHANNEL && !event.converted)
		touch_log_skip(log, false);
	else
		*(TouchRow *) store_add(&log->store, sizeof(TouchRow)) =
			(TouchRow){{key[0], key[1]},
					   event.at,
					   event.clicks,
					   event.seconds,
					   event.channel | (event.converted ? TOUCH_CONVERTED : 0) |
						   (event.brand ? TOUCH_BRAND : 0)};
}

void
touch_log_skip(TouchLog *log, bool converted)
{
	log->skipped_rows++;
	log->skipped_conversions += converted;
}

void
touch_log_export(TouchLog *log, Writer *out)
{
	write_varint(out, log->skipped_rows);
	write_varint(out, log->skipped_conversions);
	store_export(&log->store, out);
}

void
touch_log_import(TouchLog *log, Reader *in)
{
	log->skipped_rows += read_varint(in);
	log->skipped_conversions += read_varint(in);
	store_import(&log->store, in);
}

static void
count_codes(const char *rows, size_t count, void *counts)
{
	for (size_t i = 0; i < count; i++)
		((uint64_t *) counts)[((const TouchRow *) rows)[i].code & STORE_CODE_MASK]++;
}

/* The codes of the distinct channels, the most frequent first. */
static size_t
rank_channels(TouchLog *log, const uint32_t *same_as, uint32_t *codes)
{
	const Dictionary *names = log->channels->names;
	uint64_t *counts = NEW_ZEROS(uint64_t, names->count);
	KeyedIndex *ranks = NEW_ARRAY(KeyedIndex, names->count);
	size_t count = 0;

	store_scan(&log->store, count_codes, counts);
	for (uint32_t code = NO_CHANNEL + 1; code < names->count; code++)
		if (same_as && same_as[code] != code)
			counts[same_as[code]] += counts[code];
		else
			codes[count++] = code;
	sort_by_text(codes, count, names->entries);
	for (size_t i = 0; i < count; i++)
		ranks[i] = (KeyedIndex){~counts[codes[i]], codes[i]};
	sort_by_key(ranks, count);
	for (size_t i = 0; i < count; i++)
		codes[i] = (uint32_t) ranks[i].index;
	return count;
}

/* Moves to the front the channels that stay apart from the pool, and returns their number. */
static size_t
keep_frequent(const Dictionary *names, uint32_t *codes, size_t count, size_t most)
{
	size_t kept = 0;

	for (size_t i = 0; kept < most; i++)
		if (!text_equal(names->entries[codes[i]], POOLED_CHANNEL))
			codes[kept++] = codes[i];
	NOTE(
		formatted("the %zu rarest channels are pooled as %s", count - kept, quoted(POOLED_CHANNEL)),
		.hint = "The option \"max_channels\" sets how many there may be.");
	return kept;
}

TouchChannels
touch_log_channels(TouchLog *log, const CovariateRules *rules)
{
	const uint32_t *same_as = channels_unify(log->channels);
	const Dictionary *all = log->channels->names;
	uint32_t *codes = NEW_ARRAY(uint32_t, all->count), *by_code = NEW_ARRAY(uint32_t, all->count);
	size_t count = rank_channels(log, same_as, codes);
	Text *names = NEW_ARRAY(Text, count);
	bool is_pooled = count > (size_t) rules->max_channels;

	for (size_t i = 0; i < count; i++)
		names[i] = all->entries[codes[i]];
	warn_about_letter_case((TextList){names, count});
	if (is_pooled)
	{
		count = keep_frequent(all, codes, count, (size_t) rules->max_channels - 1);
		names[count] = POOLED_CHANNEL;
	}
	sort_by_text(codes, count, all->entries);
	for (uint32_t code = 0; code < all->count; code++)
		by_code[code] = code == NO_CHANNEL ? NOT_A_TOUCH : (uint32_t) count;
	for (uint32_t i = 0; i < count; i++)
	{
		by_code[codes[i]] = i;
		names[i] = all->entries[codes[i]];
	}
	for (uint32_t code = 0; same_as && code < all->count; code++)
		by_code[code] = by_code[same_as[code]];
	return (TouchChannels){{names, count + is_pooled}, is_pooled, by_code};
}

static void
visit_user(const char *packed, size_t count, void *context)
{
	TouchScan *scan = context;
	const TouchRow *rows = (const TouchRow *) packed;

	RESERVE(scan->touches, scan->capacity, count);
	for (size_t i = 0; i < count; i++)
		scan->touches[i] = (Touch){rows[i].at,
								   scan->by_code[rows[i].code & STORE_CODE_MASK],
								   (rows[i].code & TOUCH_CONVERTED) != 0,
								   (rows[i].code & TOUCH_BRAND) != 0,
								   rows[i].clicks,
								   rows[i].seconds};
	count = touches_arrange(scan->touches, count, rows->key[0], &scan->counts.lost_conversions);
	if (count < scan->fewest)
	{
		scan->counts.short_users += count > 0;
		return;
	}
	scan->visit((uint64_t[]){rows->key[0], rows->key[1]}, scan->touches, count, scan->context);
}

TouchCounts
touch_log_scan(TouchLog *log, const TouchChannels *channels, const CovariateRules *rules,
			   TouchVisitor visit, void *context)
{
	TouchScan scan = {channels->by_code, (size_t) rules->min_touches, visit, context,
					  NEW_ARRAY(Touch, 0)};

	if (store_crowded_key(&log->store, MOST_USER_EVENTS).rows > 0)
		reject_user_size();
	store_scan_keys(&log->store, visit_user, &scan);
	return scan.counts;
}
