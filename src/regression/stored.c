/*
 * stored.c
 *		Puts a regression into a model, takes it out again, and registers the five kinds.
 */
#include "regression/stored.h"

#include "design/coder.h"
#include "regression/profile.h"

const char *const part_names[] = {"mean", "precision", "zero", "one"};

void
model_put_heading(Model *model, const Heading *heading)
{
	model_put_text(model, "formula", heading->formula);
	model_put_text(model, "response", heading->response.column);
	model_put_integer(model, "transform", heading->response.transform);
	model_put_text(model, "trials", heading->trials);
	model_put_integer(model, "errors", heading->errors);
	model_put_integer(model, "boundary", heading->boundary);
	model_put_number(model, "response_sum", heading->response_sum);
}

static Heading
get_heading(const Model *model)
{
	Heading heading = {model_text(model, "formula"),
					   {model_text(model, "response"),
						(Transform) model_integer(model, "transform", 0, TRANSFORM_SQRT)},
					   model_texts(model, "trials", 1).items[0],
					   (ErrorKind) model_integer(model, "errors", 0, ERRORS_CLUSTERED),
					   (Boundary) model_integer(model, "boundary", 0, BOUNDARY_SQUEEZE),
					   model_number(model, "response_sum")};

	model_require(!is_factor(heading.response), "transform");
	return heading;
}

void
model_put_part(Model *model, PartName name, const Part *part)
{
	Model *section = model_section(model, part_names[name]);
	size_t size = part->design->column_count;
	int64_t *standings = NEW_ARRAY(int64_t, size);

	for (size_t j = 0; j < size; j++)
		standings[j] = part->standings[j];
	model_put_design(model, part_names[name], part->design);
	model_put_numbers(section, "values", part->coefficients.values, size);
	model_put_numbers(section, "directions", part->coefficients.directions,
					  part->coefficients.direction_count * size);
	model_put_integers(section, "standings", standings, size);
	model_put_numbers(section, "errors", part->errors, size);
	model_put_numbers(section, "vif", part->inflations, part->design->term_count);
	model_put_numbers(section, "adjusted_vif", part->adjusted_inflations, part->design->term_count);
}

static NumberList
finite_numbers(const Model *section, const char *name, size_t count)
{
	NumberList list = model_numbers(section, name, count);

	for (size_t i = 0; i < list.count; i++)
		model_require(isfinite(list.items[i]), name);
	return list;
}

static Part
get_part(const Model *model, PartName name, bool is_required)
{
	const Model *section = model_section(model, part_names[name]);

	if (!is_required && !model_has(section, "values"))
		return (Part){0};

	const Design *design = model_design(model, part_names[name]);
	size_t size = design->column_count;
	NumberList directions = finite_numbers(section, "directions", ANY_COUNT);
	IntegerList codes = model_integers(section, "standings", size, 0, STANDING_UNDETERMINED);
	Standing *standings = NEW_ARRAY(Standing, size);

	model_require(directions.count % size == 0, "directions");
	for (size_t j = 0; j < size; j++)
		standings[j] = (Standing) codes.items[j];
	return (Part){
		design,
		{finite_numbers(section, "values", size).items, directions.items, directions.count / size},
		standings,
		model_numbers(section, "errors", size).items,
		model_numbers(section, "vif", design->term_count).items,
		model_numbers(section, "adjusted_vif", design->term_count).items};
}

Stored
stored_regression(const Model *model, const char *reader)
{
	static const Family *const families[METHODS] = {&logit_family, &probit_family, &linear_family,
													&beta_family, &logit_family};
	Method method = METHOD_LOGIT;

	while (method < METHODS && regression_kinds[method] != model_kind(model))
		method++;
	if (method == METHODS)
		model_reject_reader(model, reader);

	Stored stored = {method, families[method], get_heading(model),
					 .metrics = model_metrics(model, "metrics")};
	double parameters = metrics_get(stored.metrics, "k");

	model_require(parameters >= 0 && parameters <= PARTS * MOST_COLUMNS, "metrics");
	for (PartName name = PART_MEAN; name < (method == METHOD_BETA ? PARTS : PART_PRECISION); name++)
		stored.parts[name] = get_part(model, name, name <= PART_PRECISION);
	return stored;
}

static Table *
read_metrics(const Model *model, const ReaderArguments *arguments)
{
	return model_metrics(model, "metrics");
}

/* Every reader checks what it takes, so running them checks the model. */
static void
check_regression(const Model *model)
{
	ReaderArguments arguments = {0.95};

	for (const TableReader *reader = model_kind(model)->readers; reader->name; reader++)
		if (reader_applies(reader, model))
			reader->read(model, &arguments);
}

#define COMMON_READERS                                                                             \
	{"coefficients", read_coefficients}, {"metrics", read_metrics},                                \
		{"effects", read_marginal_effects, "effects.term"},                                        \
		{"binned_residuals", read_binned_residuals}, {0},
#define BINARY_READERS {"roc", read_roc}, {"calibration", read_calibration}, COMMON_READERS

static const TableReader linear_readers[] = {COMMON_READERS};
static const TableReader binary_readers[] = {BINARY_READERS};
static const TableReader beta_readers[] = {{"fitted_density", read_fitted_density}, COMMON_READERS};
static const TableReader lasso_readers[] = {
	{"lasso_path", read_lasso_path}, {"coefficient_path", read_coefficient_path}, BINARY_READERS};

#define DEFINE_KIND(name, readers)                                                                 \
	static const ModelKind name##_kind = {#name, check_regression, readers, summarize_regression,  \
										  create_regression_predictor};                            \
	REGISTER_MODEL_KIND(name##_kind)

DEFINE_KIND(logit, binary_readers)
DEFINE_KIND(probit, binary_readers)
DEFINE_KIND(linear, linear_readers)
DEFINE_KIND(beta, beta_readers)
DEFINE_KIND(lasso, lasso_readers)

const ModelKind *const regression_kinds[] = {&logit_kind, &probit_kind, &linear_kind, &beta_kind,
											 &lasso_kind};
