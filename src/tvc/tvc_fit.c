/*
 * tvc_fit.c
 *		fit_tvc: from a formula and collected rows, or their sums, to a model.
 */
#include "base/tasks.h"
#include "design/coder.h"
#include "tvc/tvc.h"
#include "tvc/units.h"

/* A shard with more times lists only its last, unless they are dates: those the calendar bounds. */
#define MOST_TIMES_OF_A_SHARD 2000

const OptionSpec tvc_options[] = {OPTION(TvcRequest, trials, OPTION_TEXT),
								  OPTION(TvcRequest, reference, OPTION_TEXT_PAIRS),
								  OPTION(TvcRequest, fetch_effects, OPTION_BOOLEAN),
								  {0}};

/* The panel's columns are the time, the design's but the intercept, y, the offset and trials. */
typedef struct PanelWriter
{
	const TvcSetup *setup;
	Panel *panel;
	Block *block;
	const Equation *equation;
	bool counts_successes; /* else a binomial response is a share of the trials */
} PanelWriter;

TvcRequest *
tvc_request_create(Text formula, Text time_column, Text unit_column)
{
	TvcRequest *request = NEW(TvcRequest);

	*request = (TvcRequest){formula, time_column, unit_column, CURVE_GAUSSIAN,
							default_curve_options(unit_column.bytes != NULL)};
	return request;
}

static void
check_options(const TvcRequest *request)
{
	const CurveOptions *options = &request->curves;

	if (!request->unit_column.bytes &&
		(options->unit_effects || options->jackknife || options->bands == BANDS_CLUSTER))
		FAIL(PROBLEM_BAD_ARGUMENT,
			 formatted("option \"%s\" needs a unit column", options->unit_effects ? "unit_effects"
															: options->jackknife  ? "jackknife"
																				  : "bands"),
			 .hint = "Name the ad, store or user of each row in the argument unit_column.");
	if (request->trials.bytes && request->family != CURVE_BINOMIAL)
		FAIL(PROBLEM_BAD_ARGUMENT, "option \"trials\" needs the binomial family",
			 .hint = "Pass family => 'binomial', or add offset() with the logarithm of a count's "
					 "exposure.");
}

/* A frame would take the unit for a factor, and a shard would then miss the others' levels. */
static void
check_references(const Layout *layout, TextPairs references)
{
	const Slot *unit = &layout->labels.items[UNIT_SLOT];

	for (size_t i = 0; i < references.count && layout_has_units(layout) && !unit->is_term; i++)
		if (text_equal(layout_column(layout, references.keys[i]).name, unit->variable.column))
			FAIL(PROBLEM_BAD_ARGUMENT,
				 formatted("option \"reference\" names the unit column %s",
						   quoted(unit->variable.column)),
				 .hint = "Leave it out. Every unit has an effect of its own.");
}

TvcSetup
tvc_setup(const TvcRequest *request, InputRow input)
{
	check_options(request);

	Layout *layout = units_layout(input, request->time_column, request->unit_column);
	size_t trials_slot =
		request->trials.bytes ? layout_add_number(layout, request->trials) : NO_SLOT;
	Formula *formula = layout_add_formula(layout, request->formula, 1);

	check_references(layout, request->reference);
	require_few_regressors(formula->parts[0].terms.count);
	return (TvcSetup){request, layout, formula, trials_slot};
}

bool
tvc_needs_only_sums(const TvcSetup *setup)
{
	const TvcRequest *request = setup->request;

	return request->family == CURVE_GAUSSIAN && !request->unit_column.bytes &&
		   request->curves.holdout == 0;
}

static InputColumn
time_column(const TvcSetup *setup)
{
	return layout_column(setup->layout, setup->request->time_column);
}

static size_t
first_design_column(const Design *design)
{
	return design->has_intercept ? TIME_COLUMN : TIME_COLUMN + 1;
}

static CurvePlan
plan_of(const TvcSetup *setup, const Design *design)
{
	require_few_regressors(design->column_count);

	size_t next = first_design_column(design) + design->column_count;
	Equation *equation = equation_create(next++);
	Text *names = NEW_ARRAY(Text, design->term_count);
	Text *terms = NEW_ARRAY(Text, design->column_count);
	Text *levels = NEW_ARRAY(Text, design->column_count);

	for (size_t j = 0; j < design->term_count; j++)
		names[j] = design->terms[j].name;

	const bool *is_constant =
		constant_terms(&setup->request->curves, (TextList){names, design->term_count});

	for (size_t k = 0; k < design->column_count; k++)
	{
		const DesignTerm *term = design_term_of(design, k);

		terms[k] = term->name;
		levels[k] = design_level_name(design, term, k);
		equation_add(equation, term->term.count > 0 ? first_design_column(design) + k : ALL_ONES,
					 !is_constant[term - design->terms]);
		equation->regressors[k].is_flag = !term->has_numbers;
	}
	equation->family = setup->request->family;
	if (design->offset_count > 0)
		equation->offset = (uint16_t) next++;
	if (setup->trials_slot != NO_SLOT)
		equation->trials = (uint16_t) next;
	return (CurvePlan){
		&setup->request->curves,         equation, NULL, terms, levels, time_column(setup),
		units_ignore_case(setup->layout)};
}

static Model *
model_of(const TvcSetup *setup, const Design *design, const Table *metrics)
{
	Model *model = model_new(&tvc_kind);
	Text *columns = NEW_ARRAY(Text, 2);
	Text unit = setup->request->unit_column;

	columns[0] = time_column(setup).name;
	columns[1] =
		setup->request->curves.unit_effects ? layout_column(setup->layout, unit).name : NO_TEXT;
	model_put_text(model, "formula", setup->formula->text);
	model_put_integer(model, "family", setup->request->family);
	model_put_texts(model, "columns", columns, 2);
	model_put_design(model, "design", design);
	model_put_table(model, "metrics", metrics);
	return model;
}

Model *
tvc_fit_sums(const TvcSetup *setup, const Pooled *pooled)
{
	const Frame *frame = frame_of_source(pooled_collection(pooled), setup->request->reference);
	const Design *design = design_create(frame, &setup->formula->parts[0], UNCENTRED);
	CurvePlan plan = plan_of(setup, design);
	Timeline timeline = pooled_timeline(pooled);

	plan_prepare(&plan, &timeline);
	progress_stage("fitting", plan_work(&plan, 0));

	CurveSums sums = pooled_sums(pooled, design, plan.equation);

	if (centre_before_summing(plan.equation, sums))
		return NULL;

	const Estimate *estimate = estimate_from_sums(plan.equation, sums);
	Uncertainty uncertainty = plan_assess(&plan, NULL, estimate);
	Model *model =
		model_of(setup, design, curve_metrics(estimate, &timeline, false, frame->dropped_rows));

	put_curves(model, &plan, estimate, &uncertainty, &timeline, (TextList){plan.terms, 0}, NULL);
	return model;
}

static const char *
response_name(const TvcSetup *setup)
{
	return quoted(variable_name(setup->formula->variables[0]));
}

/* Returns whether a binomial response counts successes. */
static bool
check_response(const TvcSetup *setup, const Frame *frame)
{
	NumberSummary response = frame->numbers[setup->formula->variables[0].slot];
	CurveFamily family = setup->request->family;
	bool has_trials = setup->trials_slot != NO_SLOT;

	if (family != CURVE_GAUSSIAN && response.low < 0)
		FAIL(PROBLEM_OUT_OF_RANGE,
			 formatted("response %s must not be negative", response_name(setup)),
			 formatted("One row has the value %g.", response.low),
			 "Use the gaussian family, or leave out those rows.");
	if (family == CURVE_BINOMIAL && !has_trials && response.high > 1)
		FAIL(PROBLEM_OUT_OF_RANGE,
			 formatted("response %s must lie between 0 and 1", response_name(setup)),
			 formatted("One row has the value %g.", response.high),
			 "If it counts successes, name the column of trials in the option \"trials\".");
	return has_trials && (response.is_whole || response.high > 1);
}

/* Returns whether the row has any. */
static bool
write_trials(const PanelWriter *writer, double *row, double trials)
{
	double *y = &row[writer->equation->response];

	if (trials < 0 || (writer->counts_successes && *y > trials))
		FAIL(PROBLEM_OUT_OF_RANGE,
			 formatted("response %s must lie between 0 and its trials",
					   response_name(writer->setup)),
			 formatted("One row has %g of %g.", *y, trials), "Correct or leave out those rows.");
	row[writer->equation->trials] = trials;
	*y /= writer->counts_successes && trials > 0 ? trials : 1;
	return trials > 0;
}

/* Returns the end of the rows that it wrote. */
static double *
write_block(const PanelWriter *writer, const char *rows, size_t count, double *to)
{
	const TvcSetup *setup = writer->setup;
	const Equation *equation = writer->equation;
	const Design *design = writer->block->design;
	size_t width = writer->panel->width;
	double *row = to;

	block_load(writer->block, rows, count);
	block_expand(writer->block,
				 (Matrix){to + first_design_column(design), count, design->column_count, width});
	for (size_t i = 0; i < count; i++, row += width, rows += design->row_size)
	{
		row[TIME_COLUMN] = row_number(setup->layout, rows, TIME_SLOT);
		row[equation->response] =
			row_number(setup->layout, rows, setup->formula->variables[0].slot);
		if (design->offset_count > 0)
			row[equation->offset] = writer->block->offsets[i];
		if (setup->trials_slot == NO_SLOT)
			to += width;
		else if (write_trials(writer, row, row_number(setup->layout, rows, setup->trials_slot)))
			to = (double *) memmove(to, row, width * sizeof *row) + width;
	}
	return to;
}

static void
write_unit(Text unit, const char *rows, size_t count, void *context)
{
	const PanelWriter *writer = context;
	double *start = panel_begin_group(writer->panel, count);
	double *end = start;

	for (size_t first = 0; first < count; first += BLOCK_ROWS)
	{
		end = write_block(writer, rows + first * writer->block->design->row_size,
						  LESSER(BLOCK_ROWS, count - first), end);
		host_check_interrupts();
	}
	panel_end_group(writer->panel, start, (size_t) (end - start) / writer->panel->width, unit);
}

static void
write_loose_rows(const char *rows, size_t count, void *context)
{
	write_unit(NO_TEXT, rows, count, context);
	progress_add(count);
}

static Panel *
panel_of(const TvcSetup *setup, Collection *collection, const Frame *frame, const Design *design,
		 const Equation *equation)
{
	size_t width =
		equation->response + 1 + (design->offset_count > 0) + (setup->trials_slot != NO_SLOT);
	PanelWriter writer = {setup, panel_create(width, frame->row_count),
						  block_create(design, BLOCK_ROWS), equation, check_response(setup, frame)};

	writer.panel->shards = frame->shards;
	if (layout_has_units(setup->layout))
	{
		require_small_units(frame, width);
		units_scan(collection, setup->request->curves.jackknife, write_unit, &writer);
	}
	else
	{
		progress_stage("coding rows", frame->row_count);
		frame_scan_here(frame, write_loose_rows, &writer);
	}
	panel_finish(writer.panel);
	if (frame->shards)
		pass_shards(writer.panel,
					time_column(setup).type == INPUT_DATE ? MOST_TIMES : MOST_TIMES_OF_A_SHARD,
					(size_t) setup->request->curves.holdout);
	if (writer.panel->row_count == 0)
		FAIL(PROBLEM_BAD_DATA, "no row has any trials", .hint = "Check the option \"trials\".");
	return writer.panel;
}

/* Less the offsets. */
static double
mean_response(const TvcSetup *setup, const Frame *frame, const Design *design)
{
	double mean = frame->numbers[setup->formula->variables[0].slot].mean;

	for (size_t i = 0; i < design->offset_count; i++)
		mean -= frame->numbers[design->variables[design->offsets[i]].variable.slot].mean;
	return mean;
}

Model *
tvc_fit_rows(const TvcSetup *setup, Collection *collection)
{
	const CurveOptions *options = &setup->request->curves;
	const Frame *frame = frame_of_source(collection, setup->request->reference);
	const Design *design = design_create(frame, &setup->formula->parts[0], UNCENTRED);
	CurvePlan plan = plan_of(setup, design);
	const Panel *panel = panel_of(setup, collection, frame, design, plan.equation);

	if (design->has_intercept && !options->unit_effects && plan.equation->family == CURVE_GAUSSIAN)
		plan.equation->shift = mean_response(setup, frame, design);
	plan_prepare(&plan, &panel->timeline);
	progress_stage("fitting", plan_work(&plan, panel->row_count));

	const Estimate *estimate = plan_estimate(&plan, panel, "fitting");
	Uncertainty uncertainty = plan_assess(&plan, panel, estimate);
	bool has_effects = options->unit_effects && (!panel->shards || setup->request->fetch_effects);
	UnitEffects effects = {.units = {plan.terms, 0}};
	Table *metrics = curve_metrics(estimate, &panel->timeline, layout_has_units(setup->layout),
								   frame->dropped_rows + frame->row_count - panel->row_count);

	add_holdout_metrics(metrics, &plan, panel);
	if (has_effects)
		effects = estimate_effects(panel, estimate, WANT_EFFECTS);

	Model *model = model_of(setup, design, metrics);

	put_curves(model, &plan, estimate, &uncertainty, &panel->timeline, effects.units,
			   has_effects ? &effects : NULL);
	return model;
}
