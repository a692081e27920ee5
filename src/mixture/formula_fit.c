/*
 * formula_fit.c
 *		A formula's rows as a source of users, and the model that results.
 */
#include "mixture/formula_fit.h"

#include "base/sort.h"
#include "design/coder.h"
#include "mixture/bidder.h"

typedef struct FormulaSource
{
	UserSource base;
	const Frame *frame;
	const Design *design;
	size_t outcome_slot;
} FormulaSource;

typedef struct FormulaScan
{
	const FormulaSource *source;
	UserVisitor visit;
	void *context;
	Block *block;
	size_t row_length;
	size_t capacity; /* of the next three, in rows */
	double *rows;
	double *sorted;
	uint32_t *order;
} FormulaScan;

typedef struct FormulaPredictor
{
	Predictor base;
	Coder *coder;
	Block *row;
	Bidder *bidder;
} FormulaPredictor;

/* Codes of levels depend on the order of arrival, so this compares the expanded rows. */
static bool
row_precedes(const uint32_t *a, const uint32_t *b, const FormulaScan *scan)
{
	const double *x = scan->rows + *a * scan->row_length, *y = scan->rows + *b * scan->row_length;

	for (size_t j = 0; j < scan->row_length; j++)
		if (x[j] != y[j])
			return x[j] < y[j];
	return false;
}

DEFINE_SORT(sort_rows, uint32_t, row_precedes)

static void
expand_rows(FormulaScan *scan, const char *packed, size_t count)
{
	const Layout *layout = scan->source->frame->layout;
	size_t size = layout->format->row_size, length = scan->row_length;
	Block *block = scan->block;

	for (size_t first = 0; first < count; first += block->capacity)
	{
		double *rows = scan->rows + first * length;

		block_load(block, packed + first * size, LESSER(block->capacity, count - first));
		block_expand(block,
					 (Matrix){rows + ROW_COLUMNS, block->count, length - ROW_COLUMNS, length});
		for (size_t i = 0; i < block->count; i++)
		{
			rows[i * length + ROW_OUTCOME] =
				row_number(layout, packed + (first + i) * size, scan->source->outcome_slot);
			rows[i * length + ROW_OFFSET] = block->offsets[i];
		}
		host_check_interrupts();
	}
}

static void
visit_key(const char *packed, size_t count, void *context)
{
	FormulaScan *scan = context;
	size_t size = scan->row_length * sizeof(double);
	UserRows user = {.count = count};

	memcpy(user.key, packed, scan->source->frame->layout->key_size);
	require_few_rows(scan->source->base.roster, user.key, count);
	if (count > scan->capacity)
	{
		RESERVE(scan->order, scan->capacity, count);
		scan->rows = host_resize(scan->rows, scan->capacity, size);
		scan->sorted = host_resize(scan->sorted, scan->capacity, size);
	}
	expand_rows(scan, packed, count);
	for (uint32_t i = 0; i < count; i++)
		scan->order[i] = i;
	sort_rows(scan->order, count, scan);
	for (size_t i = 0; i < count; i++)
		memcpy(scan->sorted + i * scan->row_length, scan->rows + scan->order[i] * scan->row_length,
			   size);
	user.rows = scan->sorted;
	scan->visit(&user, scan->context);
}

static void
scan_users(const UserSource *self, UserVisitor visit, void *context)
{
	const FormulaSource *source = (const FormulaSource *) self;
	FormulaScan scan = {source,
						visit,
						context,
						block_create(source->design, BLOCK_ROWS),
						ROW_COLUMNS + self->column_count,
						0,
						NEW_ARRAY(double, 0),
						NEW_ARRAY(double, 0),
						NEW_ARRAY(uint32_t, 0)};
	KeyCount crowded = store_crowded_key(source->frame->store, MOST_USER_ROWS);

	require_few_rows(self->roster, crowded.key, crowded.rows);
	store_scan_keys(source->frame->store, visit_key, &scan);
}

static ColumnName *
name_columns(const Design *design)
{
	ColumnName *names = NEW_ARRAY(ColumnName, design->column_count);

	for (size_t column = 0; column < design->column_count; column++)
	{
		const DesignTerm *term = design_term_of(design, column);

		names[column] = (ColumnName){term->name, design_level_name(design, term, column)};
	}
	return names;
}

static void
check_mixture(const Model *model)
{
	mixture_check(model, model_design(model, "design")->column_count);
	model_text(model, "formula");
}

static void
summarize(const Model *model, Writer *out)
{
	write_string(out,
				 formatted("Mixture logit: %s\n", text_copy(model_text(model, "formula")).bytes));
	summarize_mixture(model, out);
}

static double
predict(Predictor *self, const FieldValue *values)
{
	FormulaPredictor *predictor = (FormulaPredictor *) self;
	const Block *block = coder_read(predictor->coder, values, predictor->row);
	double columns[MOST_COEFFICIENTS];

	if (!block)
		return NAN;
	block_expand(block, matrix_of(columns, 1, block->design->column_count));
	return bidder_score(predictor->bidder, values, block->offsets[0], columns);
}

static Predictor *
create_predictor(const Model *model, PredictRequest request)
{
	FormulaPredictor *predictor = NEW(FormulaPredictor);
	const Design *design = model_design(model, "design");
	Mixture mixture = mixture_open(model, design->column_count);
	FieldList fields = field_list_create();

	predictor->coder = coder_create(design, &fields, request.unseen_is_null);
	predictor->row = block_create(design, 1);
	predictor->bidder = bidder_create(model, &mixture, request, mixture.user_column, &fields);
	predictor->base = (Predictor){fields.items, fields.count, predict};
	return &predictor->base;
}

static const TableReader readers[] = {MIXTURE_READERS, {0}};
static const ModelKind mixture_kind = {"mixture", check_mixture, readers, summarize,
									   create_predictor};
REGISTER_MODEL_KIND(mixture_kind)

Model *
fit_formula_mixture(const Frame *frame, const Formula *formula, const Roster *roster,
					const MixtureOptions *options)
{
	Variable outcome = formula->variables[0];
	NumberSummary range = frame->numbers[outcome.slot];
	const char *name = formatted("outcome %s", quoted(variable_name(outcome)));

	if (range.low < 0 || range.high > 1 || !range.is_whole)
		FAIL(PROBLEM_OUT_OF_RANGE, formatted("%s must be 0 or 1", name),
			 formatted("Its values run from %g to %g%s.", range.low, range.high,
					   range.is_whole ? "" : ", with fractions"),
			 "Give a row for each trial, and a boolean such as orders > 0.");

	const Design *design = design_create(frame, &formula->parts[0], UNCENTRED);

	require_few_columns(design->column_count);

	FormulaSource source = {
		{design->column_count, name_columns(design), design->has_intercept, roster, name,
		 "Correct those rows, or use log1p() in the formula or least() in the query.", scan_users},
		frame,
		design,
		outcome.slot};
	Model *model = model_new(&mixture_kind);
	Table *metrics = metrics_new();

	metrics_add(metrics, "dropped_rows", (double) frame->dropped_rows);
	mixture_fit(model, &source.base, options, NULL, 0, metrics);
	model_put_design(model, "design", design);
	model_put_text(model, "formula", formula->text);
	return model;
}
