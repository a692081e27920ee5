/*
 * plot.c
 *		attrib.plot(paths | model, kind, options) and attrib.report(paths | model, options),
 *		and the readers of the numbers that only pictures need.
 */
#include "pg/model.h"
#include "pg/options.h"

#include "mb/pg_wchar.h"

#include "plot/picture.h"

/* A browser reads the file as UTF-8, and psql writes it in the database's encoding. */
static Datum
markup_datum(Text markup)
{
	return bytes_datum(GetDatabaseEncoding() == PG_UTF8 ? markup : markup_as_ascii(markup));
}

/* Returns false for a NULL value. */
static bool
read_subject(Subject *subject, FunctionCallInfo fcinfo, int options, bool is_model)
{
	*subject = (Subject){.options = default_plot_options};
	OPTIONS_READ(fcinfo->args[options], {plot_options, &subject->options},
				 {is_model ? model_plot_options : paths_plot_options, &subject->options});
	if (PG_ARGISNULL(0))
		return false;
	if (is_model)
		subject->model = model_from_datum(PG_GETARG_DATUM(0));
	else
		subject->paths = paths_open(bytes_of(PG_GETARG_DATUM(0)));
	return true;
}

static Datum
plot(FunctionCallInfo fcinfo, bool is_model)
{
	Subject subject;

	if (!read_subject(&subject, fcinfo, 2, is_model))
		PG_RETURN_NULL();
	return markup_datum(
		plot_subject(&subject, PG_ARGISNULL(1) ? NO_TEXT : text_from_datum(PG_GETARG_DATUM(1))));
}

static Datum
report(FunctionCallInfo fcinfo, bool is_model)
{
	Subject subject;

	if (!read_subject(&subject, fcinfo, 1, is_model))
		PG_RETURN_NULL();
	return markup_datum(report_subject(&subject));
}

PG_FUNCTION_INFO_V1(attrib_paths_plot);
Datum
attrib_paths_plot(PG_FUNCTION_ARGS)
{
	return plot(fcinfo, false);
}

PG_FUNCTION_INFO_V1(attrib_model_plot);
Datum
attrib_model_plot(PG_FUNCTION_ARGS)
{
	return plot(fcinfo, true);
}

PG_FUNCTION_INFO_V1(attrib_paths_report);
Datum
attrib_paths_report(PG_FUNCTION_ARGS)
{
	return report(fcinfo, false);
}

PG_FUNCTION_INFO_V1(attrib_model_report);
Datum
attrib_model_report(PG_FUNCTION_ARGS)
{
	return report(fcinfo, true);
}

DEFINE_MODEL_READER(roc)
DEFINE_MODEL_READER(calibration)
DEFINE_MODEL_READER(binned_residuals)
DEFINE_MODEL_READER(fitted_density)
DEFINE_MODEL_READER(propensity_histogram)
