/*
 * event_log.c
 *		Keeps the events of many users, and turns them into attrib.paths.
 *
 * The store yields users in a fixed order, and their events are sorted, so even
 * the sums of values do not depend on how the rows arrived.
 */
#include "journey/event_log.h"

#include "journey/path_set.h"

typedef struct Summing
{
	const StoreFormat *format;
	const Dictionary *shared_names; /* NULL if the set uses their codes */
	JourneyWalk *walk;
	PathSet set;
	Event *events;
	double *weights;
	size_t capacity; /* of both */
} Summing;

EventFormat
event_format_create(JourneyRules rules, size_t key_size, NameOrder order, uint64_t identity)
{
	size_t code_offset = key_size + sizeof(Instant);
	StoreFormat *store =
		store_format_create(code_offset + sizeof(uint32_t), key_size, code_offset, 1, identity);

	return (EventFormat){rules, store, channels_create(store->dictionaries[0], order)};
}

void
event_log_start(EventLog *log, const EventFormat *format)
{
	store_start(&log->store, format->store);
	log->format = format;
	log->skipped_rows = 0;
}

void
event_log_add_conversion(EventLog *log, StoreFormat *format, const uint64_t key[2], Instant at,
						 uint32_t code, double value)
{
	char *row = store_post(format, &log->store, format->row_size * (value != 0 ? 2 : 1));

	put_event_row(row, format->key_size, key, &at,
				  code | EVENT_CONVERTED | (value != 0 ? EVENT_VALUE_FOLLOWS : 0));
	if (value != 0)
		put_event_row(row + format->row_size, format->key_size, key, &value, NO_CHANNEL);
}

void
event_log_add_alone(EventLog *log, Instant at, uint32_t channel, bool converted, double value)
{
	/* Any key will do that spreads the rows, and does not depend on their order. */
	uint64_t key[2] = {XXH3_64bits_withSeed(&value, sizeof value, (uint64_t) at), 0};

	if (converted)
		event_log_add_conversion(log, log->store.format, key, at, channel | EVENT_ALONE, value);
	else
		log->skipped_rows += at == NO_INSTANT || period_holds(&log->format->rules, at);
}

void
event_log_export(EventLog *log, Writer *out)
{
	write_varint(out, log->skipped_rows);
	store_export(&log->store, out);
}

void
event_log_import(EventLog *log, Reader *in)
{
	log->skipped_rows += read_varint(in);
	store_import(&log->store, in);
}

static inline uint32_t
channel_of(Summing *job, uint32_t code)
{
	code &= STORE_CODE_MASK;
	return UNLIKELY(job->shared_names)
			   ? channels_code(job->set.channels, job->shared_names->entries[code])
			   : code;
}

static void
meet_channels(const char *rows, size_t count, void *context)
{
	Summing *job = context;

	for (size_t i = 0; i < count; i++)
		channel_of(
			job, *(const uint32_t *) (rows + i * job->format->row_size + job->format->code_offset));
}

/*
 * A group gets a dictionary of its own if that of all groups is much larger, or
 * if another group's spelling could stand for one of its channels.
 */
static void
start_summing(Summing *job, EventLog *log)
{
	Channels *channels = log->format->channels;

	if (channels->order.compare || channels->names->count > MOST_CHANNELS ||
		channels->names->count > store_row_count(&log->store))
	{
		job->shared_names = channels->names;
		channels = channels_create(dictionary_create(), channels->order);
	}
	path_set_start(&job->set, channels);
	job->walk = walk_create(&log->format->rules, channels);
	if (channels->order.compare)
		store_scan(&log->store, meet_channels, job);
}

static size_t
unpack_events(Summing *job, const char *rows, size_t row_count)
{
	size_t row_size = job->format->row_size;
	const char *end = rows + row_count * row_size;
	size_t count = 0;

	if (UNLIKELY(row_count > job->capacity))
	{
		if (row_count > MOST_USER_EVENTS)
			reject_user_size();
		RESERVE(job->events, job->capacity, row_count);
		job->weights = host_resize(job->weights, job->capacity, sizeof(double));
	}
	for (const char *row = rows + job->format->key_size; row < end; row += row_size)
	{
		uint32_t code;
		Event *event = &job->events[count++];

		memcpy(&code, row + sizeof(Instant), sizeof code);
		*event = (Event){.channel = channel_of(job, code),
						 .converted = (code & EVENT_CONVERTED) != 0,
						 .alone = (code & EVENT_ALONE) != 0};
		memcpy(&event->at, row, sizeof(Instant));
		if (UNLIKELY(code & EVENT_VALUE_FOLLOWS))
			memcpy(&event->value, row += row_size, sizeof(double));
	}
	return count;
}

static void
add_journey(Summing *job)
{
	JourneyWalk *walk = job->walk;

	if (!walk->last->converted)
	{
		path_set_add(&job->set, walk->path, walk->touch_count, (Tally){.non_conversions = 1});
		return;
	}

	Credit orders = walk_take_orders(walk);

	path_set_add(&job->set, walk->path, walk->touch_count,
				 (Tally){orders.conversions, orders.value});
	if (walk->touch_count > 0)
		walk_decay_weights(walk, job->weights);
	for (size_t i = 0; i < walk->touch_count; i++)
		path_set_add_decay(
			&job->set, walk->path[i],
			(Credit){job->weights[i] * orders.conversions, job->weights[i] * orders.value});
	host_check_interrupts();
}

static void
add_user(const char *rows, size_t row_count, void *context)
{
	Summing *job = context;
	JourneyWalk *walk = job->walk;
	uint64_t *counters = job->set.facts.counters;
	size_t count = unpack_events(job, rows, row_count);

	for (walk_start(walk, job->events, count); walk_next(walk);)
	{
		if (UNLIKELY(walk->status != JOURNEY_KEPT))
		{
			counters[COUNTER_OPEN_JOURNEYS] +=
				walk->status == JOURNEY_OPEN && walk_is_journey(walk);
			counters[COUNTER_UNDATED_CONVERSIONS] += walk->last->at == NO_INSTANT;
			continue;
		}
		if (walk_is_journey(walk))
			add_journey(job);
		counters[COUNTER_EVENTS] += (uint64_t) (walk->next - walk->first);
	}
}

Text
event_log_paths(EventLog *log)
{
	const JourneyRules *rules = &log->format->rules;
	Summing job = {.format = log->store.format,
				   .events = NEW_ARRAY(Event, 0),
				   .weights = NEW_ARRAY(double, 0)};

	store_prefetch(&log->store);
	if (store_crowded_key(&log->store, MOST_USER_EVENTS).rows > 0)
		reject_user_size();
	start_summing(&job, log);
	job.set.facts = (PathFacts){.flags = PATHS_FROM_EVENTS,
								.settings = {[SETTING_LOOKBACK] = rules->lookback,
											 [SETTING_HALF_LIFE] = rules->half_life,
											 [SETTING_SESSION_GAP] = rules->session_gap,
											 [SETTING_INACTIVITY] = rules->inactivity,
											 [SETTING_REPEAT] = rules->repeat},
								.counters = {[COUNTER_SKIPPED_ROWS] = log->skipped_rows}};
	store_scan_keys(&log->store, add_user, &job);
	return path_set_present(&job.set);
}
