/*
 * predict.c
 *		A regression's predictions and residuals for one row.
 */
#include "design/coder.h"
#include "numeric/distributions.h"
#include "regression/stored.h"

typedef enum Prediction
{
	PREDICT_RESPONSE,
	PREDICT_LINK,
	PREDICT_VARIANCE,
	PREDICT_PRECISION,
	PREDICT_ZERO,
	PREDICT_ONE,
	PREDICT_RESIDUAL,
	PREDICT_PEARSON_RESIDUAL,
	PREDICT_DEVIANCE_RESIDUAL
} Prediction;

static const char *const prediction_names[] = {
	"response", "link",     "variance",         "precision",         "zero",
	"one",      "residual", "pearson_residual", "deviance_residual", NULL};

/* One part of the model.  Its coder is NULL if it is not needed. */
typedef struct LinearPart
{
	Coder *coder;
	const double *values;
	const double *directions; /* as in Coefficients */
	uint32_t direction_count;
	uint32_t size;
} LinearPart;

typedef struct RegressionPredictor
{
	Predictor base;
	const Family *family;
	Prediction wanted;
	LinearPart parts[PARTS];
	double residual_sd;

	/* For residuals. */
	Variable response;   /* its slot is its field */
	size_t trials_field; /* or NO_SLOT */
	double squeezed_n;   /* or 0 */
} RegressionPredictor;

/* The distribution of a row's response. */
typedef struct Outlook
{
	double mean;
	double variance;
} Outlook;

static double
logistic(double eta)
{
	return 1 / (1 + exp(-eta));
}

/* The chances of 0 and of 1 in an inflated model. */
static double
chance_of_zero(const double *eta)
{
	return logistic(eta[PART_ZERO]);
}

static double
chance_of_one(const double *eta)
{
	return logistic(-eta[PART_ZERO]) * logistic(eta[PART_ONE]);
}

static Outlook
outlook_of(const RegressionPredictor *self, const double *eta)
{
	const Family *family = self->family;

	if (family == &linear_family)
		return (Outlook){eta[PART_MEAN], self->residual_sd * self->residual_sd};

	double mean =
		family == &probit_family ? normal_tail(-eta[PART_MEAN]) : logistic(eta[PART_MEAN]);

	if (family != &beta_family)
		return (Outlook){mean, mean * (1 - mean)};

	double between = logistic(-eta[PART_ZERO]) * logistic(-eta[PART_ONE]);
	double one = chance_of_one(eta);
	double overall = one + between * mean;
	double within = mean * (1 - mean) * logistic(-eta[PART_PRECISION]);

	return (Outlook){overall, between * (within + (mean - overall) * (mean - overall)) +
								  chance_of_zero(eta) * overall * overall +
								  one * (1 - overall) * (1 - overall)};
}

static double
x_log_x(double x)
{
	return x > 0 ? x * log(x) : 0;
}

static double
deviance_residual(const RegressionPredictor *self, const double *eta, double y, double trials,
				  double residual)
{
	const Family *family = self->family;
	RowTerms row;

	if (family == &linear_family)
		return residual;
	row.count = 1;
	row.y[0] = y;
	row.w[0] = trials;
	row.eta[0][0] = eta[PART_MEAN];
	row.eta[1][0] = eta[PART_PRECISION];
	if (family == &beta_family)
	{
		if (y == 0 || y == 1)
			return NAN;
		beta_deviance_residuals(&row, &residual);
		return residual;
	}
	family->evaluate(&row, INFORMATION_OBSERVED);

	double deviance = 2 * fabs(trials * (x_log_x(y) + x_log_x(1 - y)) - row.value[0]);

	return copysign(deviance >= CERTAIN / 2 ? INFINITY : sqrt(deviance), residual);
}

static double
residual_of(const RegressionPredictor *self, const FieldValue *values, const double *eta)
{
	double y = variable_transform(&self->response, values[self->response.slot].number);
	double trials = self->trials_field != NO_SLOT ? values[self->trials_field].number : 1;
	Outlook outlook = outlook_of(self, eta);

	if (self->family != &linear_family && (y < 0 || y > trials))
		FAIL(PROBLEM_OUT_OF_RANGE,
			 formatted("response %s must lie between 0 and %g", quoted(self->response.column),
					   trials),
			 formatted("One row has the value %g.", y), "Scale it as it was for the fit.");
	y = self->squeezed_n > 0 ? squeezed(y, self->squeezed_n) : y / trials;

	double residual = y - outlook.mean;

	if (self->wanted == PREDICT_DEVIANCE_RESIDUAL)
		return deviance_residual(self, eta, y, trials, residual);
	if (self->wanted == PREDICT_PEARSON_RESIDUAL && residual != 0)
		return residual / sqrt(outlook.variance / trials);
	return residual;
}

/* As coefficients_predict() gives it for a block. */
static double
linear_predictor(const LinearPart *part)
{
	for (size_t d = 0; d < part->direction_count; d++)
	{
		double margin = coder_times(part->coder, part->directions + d * part->size);

		if (fabs(margin) > SEPARATED_MARGIN)
			return copysign(CERTAIN, margin);
	}
	return coder_times(part->coder, part->values) + coder_offset(part->coder);
}

static double
predict(Predictor *base, const FieldValue *values)
{
	const RegressionPredictor *self = (RegressionPredictor *) base;
	double eta[PARTS] = {0, 0, -CERTAIN, -CERTAIN};

	for (PartName name = PART_MEAN; name < PARTS; name++)
	{
		const LinearPart *part = &self->parts[name];

		if (!part->coder)
			continue;
		if (!coder_load(part->coder, values))
			return NAN;
		eta[name] = linear_predictor(part);
	}
	switch (self->wanted)
	{
		case PREDICT_RESPONSE:
			return self->family == &logit_family ? logistic(eta[PART_MEAN])
												 : outlook_of(self, eta).mean;
		case PREDICT_LINK:
			return fabs(eta[PART_MEAN]) == CERTAIN ? eta[PART_MEAN] * INFINITY : eta[PART_MEAN];
		case PREDICT_VARIANCE:
			return outlook_of(self, eta).variance;
		case PREDICT_PRECISION:
			return exp(eta[PART_PRECISION]);
		case PREDICT_ZERO:
			return chance_of_zero(eta);
		case PREDICT_ONE:
			return chance_of_one(eta);
		default:
			return residual_of(self, values, eta);
	}
}

/* A row need not have the columns of the other parts. */
static bool
is_needed(PartName name, Prediction wanted)
{
	switch (wanted)
	{
		case PREDICT_RESPONSE:
		case PREDICT_RESIDUAL:
			return name != PART_PRECISION;
		case PREDICT_LINK:
			return name == PART_MEAN;
		case PREDICT_PRECISION:
			return name == PART_PRECISION;
		default:
			return true;
	}
}

static LinearPart
copy_part(const Part *part, FieldList *fields, bool unseen_is_null)
{
	size_t size = part->design->column_count, directions = part->coefficients.direction_count;

	return (LinearPart){coder_create(part->design, fields, unseen_is_null),
						COPY_OF(part->coefficients.values, size),
						COPY_OF(part->coefficients.directions, (directions * size)),
						(uint32_t) directions, (uint32_t) size};
}

static void
prepare_residuals(RegressionPredictor *self, const Stored *stored, FieldList *fields)
{
	const Heading *heading = &stored->heading;
	Text column = text_copy(heading->response.column);

	self->response = (Variable){column, heading->response.transform,
								field_list_add(fields, (Field){column, FIELD_NUMBER})};
	self->trials_field =
		heading->trials.bytes
			? field_list_add(fields, (Field){text_copy(heading->trials), FIELD_NUMBER})
			: NO_SLOT;
	if (heading->boundary == BOUNDARY_SQUEEZE)
		self->squeezed_n = metrics_get(stored->metrics, "n");
}

Predictor *
create_regression_predictor(const Model *model, PredictRequest request)
{
	Arena *scratch = arena_create();
	Arena *outer = arena_enter(scratch);
	Stored stored = stored_regression(model, "predict");

	arena_enter(outer);

	RegressionPredictor *self = NEW(RegressionPredictor);
	FieldList fields = field_list_create();

	self->family = stored.family;
	self->wanted = (Prediction) choose("kind of prediction", request.kind, prediction_names);
	if (self->wanted >= PREDICT_PRECISION && self->wanted <= PREDICT_ONE &&
		stored.method != METHOD_BETA)
		FAIL(PROBLEM_BAD_ARGUMENT,
			 formatted("a %s model has no prediction of kind \"%s\"", model_kind(model)->name,
					   prediction_names[self->wanted]),
			 .hint = "Only models from beta_agg have one.");
	for (PartName name = PART_MEAN; name < PARTS; name++)
		if (stored.parts[name].design && is_needed(name, self->wanted))
			self->parts[name] = copy_part(&stored.parts[name], &fields, request.unseen_is_null);
	if (self->wanted >= PREDICT_RESIDUAL)
		prepare_residuals(self, &stored, &fields);
	self->residual_sd = metrics_get(stored.metrics, "residual_sd");
	self->base = (Predictor){fields.items, fields.count, predict, .outlives_model = true};
	arena_destroy(scratch);
	return &self->base;
}
