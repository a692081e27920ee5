/*
 * stored.h
 *		What the model of a regression holds, and its readers.
 *
 * Besides a Heading and its Parts, it has the tables "metrics" and "effects", and
 * for a LASSO the path.
 */
#ifndef ATTRIB_REGRESSION_STORED_H
#define ATTRIB_REGRESSION_STORED_H

#include "regression/study.h"

typedef enum PartName
{
	PART_MEAN,
	PART_PRECISION,
	PART_ZERO,
	PART_ONE,
	PARTS
} PartName;

extern const char *const part_names[PARTS];

typedef struct Heading
{
	Text formula;
	Variable response;
	Text trials; /* the column, or NO_TEXT */
	ErrorKind errors;
	Boundary boundary;
	double response_sum; /* tells other rows from the same ones */
} Heading;

typedef struct Part
{
	const Design *design; /* NULL if the model lacks this part */
	Coefficients coefficients;
	const Standing *standings; /* by column, like the errors */
	const double *errors;
	const double *inflations; /* by term */
	const double *adjusted_inflations;
} Part;

typedef struct Stored
{
	Method method;
	const Family *family; /* of the mean */
	Heading heading;
	Part parts[PARTS];
	const Table *metrics;
} Stored;

extern const ModelKind *const regression_kinds[METHODS];

extern void model_put_heading(Model *model, const Heading *heading);
extern void model_put_part(Model *model, PartName name, const Part *part);

/* Checks what it loads.  For a model of another kind, says that `reader` cannot read it. */
extern Stored stored_regression(const Model *model, const char *reader);

extern Table *read_coefficients(const Model *model, const ReaderArguments *arguments);
extern Table *read_marginal_effects(const Model *model, const ReaderArguments *arguments);
extern Table *read_lasso_path(const Model *model, const ReaderArguments *arguments);
extern Table *read_coefficient_path(const Model *model, const ReaderArguments *arguments);
extern void summarize_regression(const Model *model, Writer *out);
extern Predictor *create_regression_predictor(const Model *model, PredictRequest request);

/* A model may be NULL, as a failed group's is. */
extern Table *compare_models(const Model *const *models, size_t count);

static inline bool
is_penalised(const Stored *stored)
{
	return metrics_get(stored->metrics, "refitted") == 0;
}

static inline double
squeezed(double y, double n)
{
	return (y * (n - 1) + 0.5) / n;
}

#endif
