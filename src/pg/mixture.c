/*
 * mixture.c
 *		attrib.fit_mixture and attrib.mixture_model, and the readers of any mixture.
 */
#include "pg/fit.h"
#include "pg/model.h"
#include "pg/users.h"

#include "mixture/formula_fit.h"

enum
{
	ARG_FORMULA = 1,
	ARG_UNIT,
	ARG_COMPONENTS
};

typedef struct FormulaOptions
{
	TextPairs reference;
} FormulaOptions;

static const OptionSpec formula_options[] = {OPTION(FormulaOptions, reference, OPTION_TEXT_PAIRS),
											 {0}};

typedef struct MixtureScan
{
	RecordReader *reader;
	Collection collection;
	size_t user_column;
	UserReader users;
} MixtureScan;

/* The rest of the plan is a byte that says whether to keep the users' names. */
static void *
start_scan(const ScanCall *call)
{
	MixtureScan *scan = NEW(MixtureScan);
	Text more;
	const Layout *layout = scan_layout(call, &scan->reader, &more);

	collection_start(&scan->collection, layout);
	scan->user_column = input_find(layout->input, layout->fields.items[layout->key_field].column);
	scan->users = user_reader_create(call, scan->user_column, more.bytes[0]);
	return scan;
}

static void
add_row(void *state, const NullableDatum *row)
{
	MixtureScan *scan = state;
	uint64_t key[2];

	collection_add(&scan->collection, read_user(&scan->users, row[scan->user_column], key)
										  ? record_read_columns(scan->reader, row)
										  : NULL);
}

static void
export_rows(void *state, Writer *out)
{
	MixtureScan *scan = state;

	roster_export(scan->users.roster, out);
	collection_export(&scan->collection, out);
}

static void
import_rows(void *state, Reader *in)
{
	MixtureScan *scan = state;

	roster_import(scan->users.roster, in);
	collection_import(&scan->collection, in);
}

static const ScanKind mixture_scan = {"users", start_scan, add_row, export_rows, import_rows};
REGISTER_SCAN_KIND(mixture_scan)

static Model *
fit(FunctionCallInfo fcinfo, const Source *source, bool keeps_model)
{
	FormulaOptions coding = {0};
	MixtureOptions options = read_mixture_arguments(fcinfo, ARG_COMPONENTS, keeps_model,
													(OptionGroup){formula_options, &coding});
	Layout *layout = layout_create(source->input);

	layout_set_key(layout, required_text(fcinfo, ARG_UNIT, "unit_column"));

	const Formula *formula =
		layout_add_formula(layout, required_text(fcinfo, ARG_FORMULA, "formula"), 1);
	MixtureScan *scan =
		source_scan_layout(source, &mixture_scan, layout, (Text){&(char){(char) options.users}, 1});

	layout->format = scan->collection.layout->format;
	scan->collection.layout = layout;
	return fit_formula_mixture(frame_create(&scan->collection, coding.reference), formula,
							   scan->users.roster, &options);
}

static const FitKind mixture_fit_kind = {"fit_mixture", "mixture_model", "posterior", fit};
DEFINE_FIT(mixture_fit_kind, attrib_fit_mixture, attrib_mixture_model)

DEFINE_MODEL_READER(draws)
DEFINE_MODEL_READER(segments)
DEFINE_MODEL_READER(mixture_components)
