/*
 * journey_window.c
 *		attrib.journey_last(x, at, channel, converted, options) OVER (...) and
 *		attrib.touch_credit(at, channel, converted, value, model, paths, options) OVER (...)
 *
 * On a partition's first row, each reads the user's events, walks their
 * journeys as journey_agg does, and notes an answer for every row.  Rows without
 * a user may be most of a table, and are read one at a time.
 */
#include "pg/events.h"
#include "pg/value.h"
#include "pg/window.h"

#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "attribution/touch_credit.h"

#define NO_ROW UINT32_MAX
#define MOST_ARGUMENTS 7
#define MOST_SETTINGS 2

/* These follow `at` in both functions. */
enum
{
	AFTER_AT_CHANNEL = 1,
	AFTER_AT_CONVERTED
};

enum
{
	CREDIT_ARG_VALUE = 3,
	CREDIT_ARG_MODEL,
	CREDIT_ARG_PATHS,
	CREDIT_ARG_OPTIONS
};

enum
{
	LAST_ARG_X,
	LAST_ARG_OPTIONS = 4
};

/* Arguments go by their numbers. */
typedef struct WindowKind
{
	const char *name;
	const char *roles[MOST_ARGUMENTS + 1];
	int at;
	int setting_count;
	int settings[MOST_SETTINGS]; /* the options, and then any model */
} WindowKind;

static const WindowKind credit_kind = {
	"touch_credit",
	{"at", "channel", "converted", "value", "model", "paths", "options"},
	0,
	2,
	{CREDIT_ARG_OPTIONS, CREDIT_ARG_MODEL}};
static const WindowKind last_kind = {
	"journey_last", {"x", "at", "channel", "converted", "options"}, 1, 1, {LAST_ARG_OPTIONS}};

/* The fn_extra of either function. */
typedef struct JourneyWindow
{
	const WindowKind *kind;
	Argument arguments[MOST_ARGUMENTS];
	KeyReader *user;
	ExprState *value; /* NULL if there is none, or a bare NULL skips it */
	AmountReader value_reader;
	NameReader *channel;
	Channels *channels;
	bool has_user;
	int64 first_row; /* the position of the first event; other rows count from it */
	Event *events;
	size_t count;
	size_t capacity;

	MemoryContext settings_context; /* holds the next group of members */
	Text settings[MOST_SETTINGS];   /* as given; they hold for a whole partition */
	JourneyRules rules;
	JourneyWalk *walk;
	CreditOptions credit_options;
	TouchModel model;
	ValueCache paths;

	double *credit;      /* touch_credit's answers, by row */
	uint32_t *last_rows; /* journey_last's */
	uint32_t fetched_row;
	NullableDatum fetched; /* a copy of x on that row */
	int16 x_length;
	bool x_by_value;
} JourneyWindow;

/* Of simultaneous orders, the least takes the touches.  Both functions must agree on it. */
static void
find_value(JourneyWindow *job, FunctionCallInfo fcinfo)
{
	job->value = job->kind == &credit_kind
					 ? argument_expression(PG_WINDOW_OBJECT(), CREDIT_ARG_VALUE)
					 : sibling_argument(fcinfo, credit_kind.name, CREDIT_ARG_VALUE);
	if (!job->value)
		return;

	Node *expression = (Node *) job->value->expr;
	Argument value = window_argument(PG_WINDOW_OBJECT(), "value", expression);

	if (value.type == UNKNOWNOID && value.is_literal && castNode(Const, expression)->constisnull)
		job->value = NULL;
	else
		job->value_reader = amount_reader_create(value);
}

static JourneyWindow *
start_window(FunctionCallInfo fcinfo, const WindowKind *kind)
{
	MemoryContext outer = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);
	JourneyWindow *job = NEW(JourneyWindow);
	int at = kind->at;

	job->kind = kind;
	window_arguments(fcinfo, kind->roles, job->arguments);
	find_value(job, fcinfo);
	get_typlenbyval(job->arguments[LAST_ARG_X].type, &job->x_length, &job->x_by_value);
	require_time_type(&job->arguments[at]);
	require_flag_type(&job->arguments[at + AFTER_AT_CONVERTED]);
	job->channel = name_reader_create(&job->arguments[at + AFTER_AT_CHANNEL]);
	job->channels = channels_create(dictionary_create(), name_order_of(job->channel));
	job->user = partition_key_readers(PG_WINDOW_OBJECT());
	job->events = NEW_ARRAY(Event, 0);
	job->credit = NEW_ARRAY(double, 0);
	job->last_rows = NEW_ARRAY(uint32_t, 0);
	job->fetched.isnull = true;
	job->settings_context = (MemoryContext) arena_create();
	MemoryContextSwitchTo(outer);
	return fcinfo->flinfo->fn_extra = job;
}

static Text
setting_bytes(WindowObject window, int number)
{
	NullableDatum datum = current_argument(window, number);

	return datum.isnull ? NO_TEXT : bytes_of(datum.value);
}

/* Whether the settings must be read anew, which only a new partition may ask for. */
static bool
settings_changed(const JourneyWindow *job, WindowObject window)
{
	for (int i = 0; job->walk && i < job->kind->setting_count; i++)
	{
		int number = job->kind->settings[i];
		const Argument *argument = &job->arguments[number];

		if (argument->is_literal || text_equal(job->settings[i], setting_bytes(window, number)))
			continue;
		if (WinGetCurrentPosition(window) > 0)
			FAIL(PROBLEM_BAD_ARGUMENT,
				 formatted("%s of %s changes within a partition", argument->label, job->kind->name),
				 .hint = "Pass the same value on all of a user's rows.");
		return true;
	}
	return !job->walk;
}

/* A model brings the credit options with it. */
static void
read_settings(JourneyWindow *job, WindowObject window)
{
	const WindowKind *kind = job->kind;
	bool has_model = kind->setting_count > 1;

	job->walk = NULL;
	job->paths = (ValueCache){0};
	MemoryContextReset(job->settings_context);

	MemoryContext outer = MemoryContextSwitchTo(job->settings_context);

	for (int i = 0; i < kind->setting_count; i++)
		job->settings[i] = text_copy(setting_bytes(window, kind->settings[i]));
	job->credit_options = default_credit_options;
	job->rules =
		read_journey_rules(current_argument(window, kind->settings[0]), &job->arguments[kind->at],
						   (OptionGroup){has_model ? credit_options : NULL, &job->credit_options});
	if (has_model)
	{
		NullableDatum model = current_argument(window, kind->settings[1]);

		job->model = touch_model_create(
			model.isnull ? CREDIT_LINEAR
						 : choose("model", text_from_datum(model.value), credit_model_names),
			&job->credit_options);
	}
	job->walk = walk_create(&job->rules, job->channels);
	MemoryContextSwitchTo(outer);
}

static inline JourneyWindow *
current_job(FunctionCallInfo fcinfo, const WindowKind *kind)
{
	JourneyWindow *job =
		fcinfo->flinfo->fn_extra ? fcinfo->flinfo->fn_extra : start_window(fcinfo, kind);

	if (settings_changed(job, PG_WINDOW_OBJECT()))
		read_settings(job, PG_WINDOW_OBJECT());
	return job;
}

static void
make_room(JourneyWindow *job)
{
	if (job->count >= MOST_USER_EVENTS)
		reject_user_size();
	RESERVE(job->events, job->capacity, job->count + 1);
	job->credit = host_resize(job->credit, job->capacity, sizeof *job->credit);
	job->last_rows = host_resize(job->last_rows, job->capacity, sizeof *job->last_rows);
}

/* The current row's number among the events.  At 0, they have yet to be read. */
static inline int64
current_event(JourneyWindow *job, WindowObject window)
{
	int64 position = WinGetCurrentPosition(window);

	if (position == 0)
		job->has_user = !partition_has_no_user(window, job->user);
	if (position == 0 || !job->has_user)
		job->first_row = position;
	return position - job->first_row;
}

static void
read_events(JourneyWindow *job, WindowObject window)
{
	int at = job->kind->at;
	const Argument *arguments = job->arguments + at;
	Instant latest = NO_INSTANT;
	WindowRow row = window_current_row(window, at);

	job->count = 0;
	do
	{
		Event event = {.at = read_optional_instant(arguments, row.lead_value), .row = job->count};

		if (event.at != NO_INSTANT && event.at < latest)
			reject_time_order(job->kind->name, arguments);
		latest = GREATER(latest, event.at);
		event.alone = !job->has_user || event.at == NO_INSTANT;
		event.channel =
			read_channel(job->channels, job->channel, row_argument(&row, at + AFTER_AT_CHANNEL));
		event.converted = read_optional_flag(&arguments[AFTER_AT_CONVERTED],
											 row_argument(&row, at + AFTER_AT_CONVERTED));
		event.value =
			job->value ? read_amount(&job->value_reader, row_expression(&row, job->value)) : 1;
		if (job->count == job->capacity)
			make_room(job);
		job->events[job->count++] = event;
	} while (job->has_user && window_next_row(&row));
	walk_start(job->walk, job->events, job->count);
}

static void *
derive_parts(Text bytes, void *argument)
{
	const JourneyWindow *job = argument;

	return channel_parts_create(paths_open(bytes), job->model.model, &job->credit_options);
}

static void
find_parts(JourneyWindow *job, WindowObject window)
{
	NullableDatum paths = current_argument(window, CREDIT_ARG_PATHS);

	if (paths.isnull)
		FAIL(PROBLEM_BAD_ARGUMENT,
			 formatted("model \"%s\" of touch_credit needs argument \"paths\"",
					   credit_model_names[job->model.model]),
			 "It weighs channels by what all users' journeys show.",
			 "Pass (SELECT attrib.journey_agg(...) FROM the same events).");
	job->model.parts =
		value_cached(&job->paths, job->settings_context, paths.value, derive_parts, job);
}

static void
find_credit(JourneyWindow *job, WindowObject window)
{
	if (job->model.model >= CREDIT_MARKOV)
		find_parts(job, window);
	read_events(job, window);
	memset(job->credit, 0, job->count * sizeof *job->credit);
	credit_touches(&job->model, job->walk, job->credit);
}

PG_FUNCTION_INFO_V1(attrib_touch_credit);
Datum
attrib_touch_credit(PG_FUNCTION_ARGS)
{
	JourneyWindow *job = current_job(fcinfo, &credit_kind);
	int64 row = current_event(job, PG_WINDOW_OBJECT());

	if (row == 0)
		find_credit(job, PG_WINDOW_OBJECT());
	PG_RETURN_FLOAT8(job->credit[row]);
}

static void
find_last_rows(JourneyWindow *job, WindowObject window)
{
	JourneyWalk *walk = job->walk;

	read_events(job, window);
	while (walk_next(walk))
		for (const Event *event = walk->first; event <= walk->last; event++)
			job->last_rows[event->row] = walk->status == JOURNEY_KEPT ? walk->last->row : NO_ROW;
	job->fetched_row = NO_ROW;
}

/* A journey's rows are nearly always neighbours, so x is fetched once for all of them. */
static void
fetch_x(JourneyWindow *job, WindowObject window, uint32_t row, MemoryContext context)
{
	NullableDatum x = argument_at(window, LAST_ARG_X, job->first_row + row);

	if (!job->x_by_value && !job->fetched.isnull)
		pfree(DatumGetPointer(job->fetched.value));

	MemoryContext outer = MemoryContextSwitchTo(context);

	if (!x.isnull)
		x.value = datumCopy(x.value, job->x_by_value, job->x_length);
	MemoryContextSwitchTo(outer);
	job->fetched = x;
	job->fetched_row = row;
}

PG_FUNCTION_INFO_V1(attrib_journey_last);
Datum
attrib_journey_last(PG_FUNCTION_ARGS)
{
	WindowObject window = PG_WINDOW_OBJECT();
	JourneyWindow *job = current_job(fcinfo, &last_kind);
	int64 row = current_event(job, window);

	if (row == 0)
		find_last_rows(job, window);
	if (job->last_rows[row] == NO_ROW)
		PG_RETURN_NULL();
	if (job->last_rows[row] != job->fetched_row)
		fetch_x(job, window, job->last_rows[row], fcinfo->flinfo->fn_mcxt);
	fcinfo->isnull = job->fetched.isnull;
	return job->fetched.value;
}
