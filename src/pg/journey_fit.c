/*
 * journey_fit.c
 *		attrib.fit_journeys, attrib.journey_model and attrib.journey_covariates,
 *		which read the same columns of a table of events.
 */
#include "pg/events.h"
#include "pg/fit.h"
#include "pg/model.h"
#include "pg/rows.h"
#include "pg/users.h"

#include "access/parallel.h"
#include "funcapi.h"
#include "utils/array.h"
#include "utils/memutils.h"

#include "mixture/journey_fit.h"

/* The arguments that name them follow the source, in this order. */
typedef enum Role
{
	USER,
	TIME,
	CHANNEL,
	CONVERTED,
	CLICKS,
	SECONDS,
	BRAND_FLAG,
	ROLES
} Role;

#define ARG_AFTER_COLUMNS (1 + ROLES)

static const char *const role_names[ROLES] = {"user_column",      "time_column",   "channel_column",
											  "converted_column", "clicks_column", "seconds_column",
											  "brand_column"};

typedef struct TouchPlan
{
	int columns[ROLES]; /* among those of the scan, or -1; two roles may share one */
	bool keeps_names;
} TouchPlan;

typedef struct TouchScan
{
	TouchPlan plan;
	const Argument *arguments[ROLES]; /* NULL for a role without a column */
	UserReader users;
	NameReader *channel;
	RecordReader *activity; /* reads the clicks and then the seconds, if they are given */
	TouchLog log;
} TouchScan;

typedef struct CovariateRows
{
	const JourneyData *data;
	TextList channels;
	Datum channel_array;
	ReturnSetInfo *result;
	MemoryContext per_row;
} CovariateRows;

static RecordReader *
activity_reader_create(const ScanCall *call, const TouchPlan *plan)
{
	InputRow input = row_columns(call->columns);
	Field *fields = NEW_ARRAY(Field, 2);
	size_t count = 0;

	for (Role role = CLICKS; role <= SECONDS; role++)
		if (plan->columns[role] >= 0)
			fields[count++] = (Field){input.columns[plan->columns[role]].name, FIELD_NUMBER, true};

	RecordReader *reader = record_reader_create(fields, count);

	record_reader_bind(reader, call->columns);
	return reader;
}

static void *
start_scan(const ScanCall *call)
{
	TouchScan *scan = NEW(TouchScan);
	const TouchPlan *plan = (const TouchPlan *) call->plan.bytes;
	const Argument **arguments = scan->arguments;

	scan->plan = *plan;
	for (Role role = USER; role < ROLES; role++)
		arguments[role] = plan->columns[role] >= 0 ? &call->arguments[plan->columns[role]] : NULL;
	require_time_type(arguments[TIME]);
	require_flag_type(arguments[CONVERTED]);
	if (arguments[BRAND_FLAG])
		require_flag_type(arguments[BRAND_FLAG]);
	scan->activity = activity_reader_create(call, plan);
	scan->users = user_reader_create(call, (size_t) plan->columns[USER], plan->keeps_names);
	scan->channel = name_reader_create(arguments[CHANNEL]);
	touch_log_start(&scan->log, name_order_of(scan->channel), call->identity);
	scan->log.store.format->is_exported = IsParallelWorker();
	return scan;
}

static NullableDatum
datum_of(const TouchScan *scan, Role role, const NullableDatum *row)
{
	return scan->arguments[role] ? row[scan->plan.columns[role]] : (NullableDatum){0, true};
}

static Touch
read_touch(const TouchScan *scan, const NullableDatum *row, bool converted)
{
	const Argument *const *arguments = scan->arguments;
	const FieldValue *activity = record_read_columns(scan->activity, row);
	Touch touch = {read_instant(arguments[TIME], datum_of(scan, TIME, row).value),
				   read_channel(scan->log.channels, scan->channel, datum_of(scan, CHANNEL, row)),
				   converted,
				   read_optional_flag(arguments[BRAND_FLAG], datum_of(scan, BRAND_FLAG, row))};

	if (arguments[CLICKS])
		touch.clicks = require_activity(activity++->number, arguments[CLICKS]->label);
	if (arguments[SECONDS])
		touch.seconds = require_activity(activity->number, arguments[SECONDS]->label);
	return touch;
}

static void
add_event(void *state, const NullableDatum *row)
{
	TouchScan *scan = state;
	bool converted = read_optional_flag(scan->arguments[CONVERTED], datum_of(scan, CONVERTED, row));
	uint64_t key[2];

	if (datum_of(scan, TIME, row).isnull ||
		!read_user(&scan->users, datum_of(scan, USER, row), key))
		touch_log_skip(&scan->log, converted);
	else
		touch_log_add(&scan->log, key, read_touch(scan, row, converted));
}

static void
export_events(void *state, Writer *out)
{
	TouchScan *scan = state;

	roster_export(scan->users.roster, out);
	touch_log_export(&scan->log, out);
}

static void
import_events(void *state, Reader *in)
{
	TouchScan *scan = state;

	roster_import(scan->users.roster, in);
	touch_log_import(&scan->log, in);
}

static const ScanKind touch_scan = {"touches", start_scan, add_event, export_events, import_events};
REGISTER_SCAN_KIND(touch_scan)

/* The place of a column among the `*count` that are read, to which it is added if it is new. */
static int
place_of(size_t column, size_t *columns, size_t *count)
{
	size_t place = 0;

	for (columns[*count] = column; columns[place] != column;)
		place++;
	*count += place == *count;
	return (int) place;
}

static JourneyData
read_journeys(FunctionCallInfo fcinfo, const Source *source, CovariateRules rules, bool keeps_names)
{
	TouchPlan plan;
	size_t columns[ROLES], count = 0;

	memset(&plan, 0, sizeof plan);
	plan.keeps_names = keeps_names;
	for (Role role = USER; role < ROLES; role++)
	{
		Text name = role <= CONVERTED ? required_text(fcinfo, 1 + (int) role, role_names[role])
									  : optional_text(fcinfo, 1 + (int) role);

		plan.columns[role] =
			name.bytes ? place_of(input_find_named(source->input, name), columns, &count) : -1;
	}

	TouchScan *scan =
		source_scan(source, &touch_scan, columns, count, (Text){(const char *) &plan, sizeof plan});

	return (JourneyData){&scan->log,
						 scan->users.roster,
						 rules,
						 scan->arguments[CONVERTED]->label,
						 plan.columns[CLICKS] >= 0,
						 plan.columns[SECONDS] >= 0,
						 plan.columns[BRAND_FLAG] >= 0};
}

static Model *
fit(FunctionCallInfo fcinfo, const Source *source, bool keeps_model)
{
	CovariateRules rules = default_covariate_rules;
	MixtureOptions options = read_mixture_arguments(fcinfo, ARG_AFTER_COLUMNS, keeps_model,
													(OptionGroup){covariate_options, &rules});
	JourneyData data = read_journeys(fcinfo, source, rules, options.users);

	return fit_journey_mixture(&data, &options);
}

static const FitKind journey_fit_kind = {"fit_journeys", "journey_model", "success", fit};
DEFINE_FIT(journey_fit_kind, attrib_fit_journeys, attrib_journey_model)

DEFINE_MODEL_READER(success)

static Datum
number_array(const double *numbers, size_t count)
{
	Datum items[MOST_JOURNEY_CHANNELS];

	for (size_t i = 0; i < count; i++)
		items[i] = Float8GetDatum(numbers[i]);
	return PointerGetDatum(construct_array(items, (int) count, FLOAT8OID, sizeof(double),
										   FLOAT8PASSBYVAL, TYPALIGN_DOUBLE));
}

/* The columns are in the order of the function's declaration. */
static void
put_covariate_rows(const uint64_t key[2], const Touch *touches, size_t count, void *context)
{
	const CovariateRows *job = context;
	size_t channels = job->channels.count;
	History history = history_start(&job->data->rules, channels);
	MemoryContext outer = MemoryContextSwitchTo(job->per_row);
	double row[MOST_COEFFICIENTS];

	for (size_t i = 0; i < count; i++)
	{
		history_advance(&history, &touches[i], row);

		Datum values[8 + PLAIN_COVARIATES] = {text_datum(roster_name(job->data->roster, key)),
											  Int64GetDatum((int64) i + 1),
											  Int64GetDatum(touches[i].at),
											  text_datum(job->channels.items[touches[i].channel]),
											  BoolGetDatum(touches[i].converted),
											  job->channel_array,
											  number_array(row + X_CHANNELS * channels, channels),
											  number_array(row + Y_CHANNELS * channels, channels)};
		bool nulls[COUNT_OF(values)] = {0};

		for (size_t j = 0; j < PLAIN_COVARIATES; j++)
			values[COUNT_OF(values) - PLAIN_COVARIATES + j] =
				Float8GetDatum(row[CHANNEL_GROUPS * channels + j]);
		tuplestore_putvalues(job->result->setResult, job->result->setDesc, values, nulls);
		MemoryContextReset(job->per_row);
		host_check_interrupts();
	}
	MemoryContextSwitchTo(outer);
}

PG_FUNCTION_INFO_V1(attrib_journey_covariates);
Datum
attrib_journey_covariates(PG_FUNCTION_ARGS)
{
	InitMaterializedSRF(fcinfo, 0);

	Arena *arena = arena_create();
	Arena *outer = arena_enter(arena);
	CovariateRules rules = default_covariate_rules;

	OPTIONS_READ(ARG_OR_NULL(ARG_AFTER_COLUMNS), {covariate_options, &rules});

	JourneyData data = read_journeys(fcinfo, source_open(fcinfo->args[0]), rules, true);
	TouchChannels channels = touch_log_channels(data.log, &rules);
	CovariateRows job = {&data, channels.names, text_array_datum(channels.names),
						 (ReturnSetInfo *) fcinfo->resultinfo, (MemoryContext) arena_create()};

	touch_log_scan(data.log, &channels, &rules, put_covariate_rows, &job);
	arena_enter(outer);
	arena_destroy(arena);
	return (Datum) 0;
}
