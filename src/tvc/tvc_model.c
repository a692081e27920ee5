/*
 * tvc_model.c
 *		The kind of model that fit_tvc makes.
 */
#include "design/coder.h"
#include "tvc/tvc.h"

typedef struct TvcModel
{
	Curves curves;
	const Design *design;
	CurveFamily family;
	Text time_column;
	Text unit_column; /* NO_TEXT without unit effects */
} TvcModel;

typedef struct TvcPredictor
{
	Predictor base;
	TvcModel model;
	CurvePrediction kind;
	bool unseen_is_null;
	size_t time_field;
	size_t unit_field;
	UnitIndex units; /* without names if there are no unit effects */
	Coder *coder;
	Block *row;
	double *x;
} TvcPredictor;

static TvcModel
load(const Model *model)
{
	const Text *columns = model_texts(model, "columns", 2).items;
	TvcModel loaded = {model_curves(model), model_design(model, "design"),
					   (CurveFamily) model_integer(model, "family", 0, CURVE_QUASIPOISSON),
					   columns[0], columns[1]};

	model_require(loaded.design->column_count == loaded.curves.surface.count, "design");
	model_require(loaded.time_column.bytes != NULL, "columns");
	return loaded;
}

static void
check(const Model *model)
{
	load(model);
	model_text(model, "formula");
	check_curve_tables(model);
}

static Table *
read_curves(const Model *model, const ReaderArguments *arguments)
{
	Curves curves = model_curves(model);
	CurveListing listing = listing_create(&curves, arguments);

	for (size_t j = 0; j < curves.surface.count; j++)
		list_curve(&listing, j);
	return listing.table;
}

/* A fit always has a unit, so a model without any has left them on the shards. */
static void
require_effects(const TvcModel *model)
{
	if (model->unit_column.bytes && model->curves.units.count == 0)
		FAIL(PROBLEM_UNSUPPORTED, "the model does not hold its unit effects",
			 "It was fitted on shards, which send nothing for each unit unless they are asked to.",
			 "Fit again with the option \"fetch_effects\" set to true.");
}

static Table *
read_effects(const Model *model, const ReaderArguments *arguments)
{
	TvcModel loaded = load(model);

	require_effects(&loaded);
	return read_unit_effects(model, arguments);
}

static void
summarize(const Model *model, Writer *out)
{
	Text formula = model_text(model, "formula");

	write_string(
		out, formatted("Time-varying coefficients, %s: ", curve_family_names[load(model).family]));
	write_bytes(out, formula.bytes, formula.length);
	write_string(out, "\n");
	summarize_curves(model, out);
}

CurvePrediction
curve_prediction(PredictRequest request)
{
	static const char *const kinds[] = {"response", "link", "extrapolated", "unseen", NULL};

	return (CurvePrediction) choose("kind of prediction", request.kind, kinds);
}

static double
predict(Predictor *base, const FieldValue *values)
{
	const TvcPredictor *self = (const TvcPredictor *) base;
	const Surface *surface = &self->model.curves.surface;
	double time = values[self->time_field].number;
	uint32_t unit =
		self->units.names ? unit_find(self->units, values[self->unit_field].label) : NO_CODE;
	bool is_unseen = self->units.names && !unit_is_known(surface, unit);

	if (self->kind == PREDICT_EXTRAPOLATED)
		return is_extrapolated(surface, time);
	if (self->kind == PREDICT_UNSEEN)
		return is_unseen;

	const Block *row = coder_read(self->coder, values, self->row);

	if (!row || (is_unseen && self->unseen_is_null))
		return NAN;
	block_expand(row, matrix_of(self->x, 1, surface->count));

	double eta =
		row->offsets[0] + unit_effect(surface, unit) + surface_value(surface, time, self->x);

	if (self->kind == PREDICT_LINK || self->model.family == CURVE_GAUSSIAN)
		return eta;
	return self->model.family == CURVE_BINOMIAL ? 1 / (1 + exp(-eta)) : exp(eta);
}

static Predictor *
create_predictor(const Model *model, PredictRequest request)
{
	TvcPredictor *self = NEW(TvcPredictor);
	const TvcModel *loaded = &self->model;
	FieldList fields = field_list_create();

	self->model = load(model);
	self->kind = curve_prediction(request);
	if (self->kind != PREDICT_EXTRAPOLATED)
		require_effects(loaded);
	self->unseen_is_null = request.unseen_is_null;
	require_time_like(loaded->curves.time_type,
					  request.input.columns[input_find(request.input, loaded->time_column)]);
	self->time_field = field_list_add(&fields, (Field){loaded->time_column, FIELD_TIME});
	if (loaded->unit_column.bytes)
	{
		self->unit_field =
			field_list_add(&fields, (Field){loaded->unit_column, FIELD_LABEL, .keeps_case = true});
		self->units = model_unit_index(model);
	}
	self->coder = coder_create(loaded->design, &fields, request.unseen_is_null);
	self->row = block_create(loaded->design, 1);
	self->x = NEW_ARRAY(double, loaded->design->column_count);
	self->base = (Predictor){fields.items, fields.count, predict};
	return &self->base;
}

static const TableReader readers[] = {{"curves", read_curves},
									  {"curve_terms", read_curve_terms},
									  {"coefficients", read_curve_coefficients},
									  {"unit_effects", read_effects},
									  {"metrics", read_curve_metrics},
									  {0}};

const ModelKind tvc_kind = {"tvc", check, readers, summarize, create_predictor};
REGISTER_MODEL_KIND(tvc_kind)
