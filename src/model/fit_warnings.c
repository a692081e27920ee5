/*
 * fit_warnings.c
 *		A model of any kind holds the warnings of its fit.
 */
#include "model/fit_warnings.h"

Text
model_encode_with_warnings(Model *model, const Table *warnings)
{
	if (warnings->row_count > 0)
		model_put_table(model, "warnings", warnings);
	return model_encode(model);
}

Table *
model_warnings(const Model *model)
{
	Table *none = warnings_new();

	if (!model_has(model, "warnings.message"))
		return none;
	model_names(model, "warnings.message", ANY_COUNT);
	return model_table(model, "warnings", none->columns, none->column_count);
}
