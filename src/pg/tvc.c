/*
 * tvc.c
 *		attrib.fit_tvc and attrib.tvc_model, and the readers of curves.
 */
#include "pg/tvc.h"

#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/fit.h"
#include "pg/model.h"
#include "pg/options.h"
#include "pg/rows.h"
#include "pg/sharded.h"
#include "tvc/tvc.h"
#include "tvc/units.h"

enum
{
	ARG_FORMULA = 1,
	ARG_TIME,
	ARG_UNIT,
	ARG_KNOTS,
	ARG_FAMILY = ARG_KNOTS + 3,
	ARG_OPTIONS
};

typedef struct PooledScan
{
	RecordReader *reader;
	Pooled *pooled;
} PooledScan;

static void *
start_sums(const ScanCall *call)
{
	PooledScan *scan = NEW(PooledScan);
	Text recipe;
	const Layout *layout = scan_layout(call, &scan->reader, &recipe);

	scan->pooled = pooled_start(layout, recipe);
	return scan;
}

static void
add_to_sums(void *state, const NullableDatum *row)
{
	PooledScan *scan = state;

	pooled_add(scan->pooled, record_read_columns(scan->reader, row));
}

static void
export_sums(void *state, Writer *out)
{
	pooled_export(((PooledScan *) state)->pooled, out);
}

static void
import_sums(void *state, Reader *in)
{
	pooled_import(((PooledScan *) state)->pooled, in);
}

static const ScanKind pooled_scan = {"sums by time", start_sums, add_to_sums, export_sums,
									 import_sums};
REGISTER_SCAN_KIND(pooled_scan)

static int
integer_argument(FunctionCallInfo fcinfo, int n, const char *name, int low, int high, int otherwise)
{
	return PG_ARGISNULL(n) ? otherwise : (int) require_range(name, PG_GETARG_INT32(n), low, high);
}

void
read_spline_arguments(FunctionCallInfo fcinfo, int first, CurveOptions *options)
{
	options->knots = integer_argument(fcinfo, first, "knots", 0, MOST_KNOTS, (int) options->knots);
	options->degree =
		integer_argument(fcinfo, first + 1, "degree", 1, MOST_DEGREE, (int) options->degree);
	options->penalty_order =
		integer_argument(fcinfo, first + 2, "penalty_order", 1, 2, (int) options->penalty_order);
}

static TvcRequest *
read_request(FunctionCallInfo fcinfo)
{
	Text formula = required_text(fcinfo, ARG_FORMULA, "formula");
	TvcRequest *request = tvc_request_create(
		formula, required_text(fcinfo, ARG_TIME, "time_column"), optional_text(fcinfo, ARG_UNIT));
	Text family = optional_text(fcinfo, ARG_FAMILY);

	if (family.bytes)
		request->family = choose("family", family, curve_family_names);
	read_spline_arguments(fcinfo, ARG_KNOTS, &request->curves);
	OPTIONS_READ(fcinfo->args[ARG_OPTIONS], {curve_options, &request->curves},
				 {tvc_options, request});
	return request;
}

static void *
plan_sharded(FunctionCallInfo fcinfo, InputRow input, Layout **layout)
{
	TvcSetup *setup = NEW(TvcSetup);

	*setup = tvc_setup(read_request(fcinfo), input);
	*layout = setup->layout;
	return setup;
}

static Model *
fit_rows(const void *setup, Collection *collection)
{
	return tvc_fit_rows(setup, collection);
}

const ShardedKind sharded_tvc = {
	"tvc",
	{TEXTOID, TEXTOID, TEXTOID, INT4OID, INT4OID, INT4OID, TEXTOID, JSONBOID},
	plan_sharded,
	units_add,
	fit_rows};

/* Where sums will not do, as when nearly every row has its own time, the source is read again. */
static Model *
fit(FunctionCallInfo fcinfo, const Source *source, bool keeps_model)
{
	Model *model = fit_on_shards(&sharded_tvc, fcinfo, source);

	if (model)
		return model;

	TvcSetup setup = tvc_setup(read_request(fcinfo), source->input);

	if (tvc_needs_only_sums(&setup))
	{
		const PooledScan *scan =
			source_scan_layout(source, &pooled_scan, setup.layout, pooled_recipe(setup.formula));

		model = pooled_finish(scan->pooled) ? tvc_fit_sums(&setup, scan->pooled) : NULL;
	}
	return model ? model : tvc_fit_rows(&setup, source_collect_units(source, setup.layout));
}

static const FitKind tvc_fit = {"fit_tvc", "tvc_model", "curves", fit};
DEFINE_FIT(tvc_fit, attrib_fit_tvc, attrib_tvc_model)

DEFINE_MODEL_READER(curves)
DEFINE_MODEL_READER(curve_terms)
DEFINE_MODEL_READER(unit_effects)

/* Numbers may stand for any time. */
static void
require_times(InputType fitted, InputColumn column, Oid type)
{
	const char *wanted = fitted == INPUT_DATE          ? "date"
						 : fitted == INPUT_TIMESTAMP   ? "timestamp"
						 : fitted == INPUT_TIMESTAMPTZ ? "timestamptz"
													   : "float8";

	if (column.type != INPUT_INTEGER && column.type != INPUT_NUMBER &&
		!(is_calendar_type(column.type) && is_calendar_type(fitted)))
		FAIL(PROBLEM_WRONG_TYPE,
			 formatted("argument \"times\" cannot be of type %s[]",
					   text_copy(from_server(text_of(format_type_be(type)))).bytes),
			 .hint = formatted("Give times of the kind that the model was fitted on, as with "
							   "ARRAY[...]::%s[].",
							   wanted));
}

/* Reads the elements as a column of times, and skips NULLs. */
static NumberList
times_from_array(Datum datum, InputType fitted)
{
	ArrayType *array = DatumGetArrayTypeP(datum);
	TupleDesc row = CreateTemplateTupleDesc(1);
	Field field = {TEXT("times"), FIELD_TIME};
	RecordReader *reader = record_reader_create(&field, 1);
	double *times = NEW_ARRAY(double, ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)));
	ArrayIterator items = array_create_iterator(array, 0, NULL);
	size_t count = 0;

	TupleDescInitEntry(row, 1, field.column.bytes, ARR_ELEMTYPE(array), -1, 0);
	require_times(fitted, row_columns(row).columns[0], ARR_ELEMTYPE(array));
	record_reader_bind(reader, row);
	for (NullableDatum item; array_iterate(items, &item.value, &item.isnull);)
		if (!item.isnull)
			times[count++] = record_read_columns(reader, &item)->number;
	return (NumberList){times, count};
}

PG_FUNCTION_INFO_V1(attrib_curves_at);
Datum
attrib_curves_at(PG_FUNCTION_ARGS)
{
	NumberList times = {NULL, 0};
	ReaderArguments arguments = {confidence_argument(fcinfo, 2), &times};

	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		return return_rows(fcinfo, NULL);

	const Model *model = model_from_datum(PG_GETARG_DATUM(0));

	/* Reading no times is the check that this kind of model has curves. */
	model_read(model, "curves", &arguments);
	times = times_from_array(PG_GETARG_DATUM(1), model_curves(model).time_type);
	return return_rows(fcinfo, model_read(model, "curves", &arguments));
}
