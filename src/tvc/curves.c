/*
 * curves.c
 *		Takes curves out of a model, and evaluates them.
 */
#include "tvc/curves.h"

#include <time.h>

#include "base/sort.h"

/* PostgreSQL's timestamps, in days from 2000-01-01. */
#define FIRST_DAY (-2451545.0)
#define END_DAY 106751983.0
#define DAYS_FROM_1970 10957

Surface
model_surface(const Model *section, size_t units)
{
	IntegerList shapes = model_integers(section, "shapes", ANY_COUNT, 0, SHAPE_DROPPED);
	Spline spline = {model_number(section, "low"), model_number(section, "high"),
					 (size_t) model_integer(section, "knots", 0, MOST_KNOTS),
					 (size_t) model_integer(section, "degree", 1, MOST_DEGREE)};

	model_require(spline.high > spline.low && isnormal(spline_density(spline)), "high");
	model_require(shapes.count > 0 && shapes.count <= MOST_REGRESSORS, "shapes");
	return (Surface){spline,
					 shapes.count,
					 model_numbers(section, "curves", shapes.count * spline_size(spline)).items,
					 shapes.items,
					 model_numbers(section, "effects", units).items,
					 model_number(section, "mean_effect")};
}

const double *
model_bands(const Model *model, const char *name, const Surface *surface)
{
	return model_numbers(model, name, surface->count * spline_size(surface->spline) * BAND_WIDTH)
		.items;
}

Curves
model_curves(const Model *model)
{
	TextList units = model_names(model, "units", ANY_COUNT);
	Surface surface = model_surface(model, units.count);
	NumberList times = model_numbers(model, "times", ANY_COUNT);

	model_require(times.count <= MOST_TIMES, "times");
	for (size_t i = 0; i < times.count; i++)
		model_require(isfinite(times.items[i]), "times");
	return (Curves){surface,
					(size_t) model_integer(model, "penalty_order", 1, 2),
					(InputType) model_integer(model, "time_type", 0, INPUT_TIMESTAMPTZ),
					times,
					units,
					model_names(model, "terms", surface.count).items,
					model_texts(model, "levels", surface.count).items,
					model_bands(model, "bands", &surface),
					model_numbers(model, "drifts", surface.count).items};
}

double
surface_value(const Surface *surface, double time, const double *x)
{
	Basis basis = spline_at(surface->spline, time);
	double sum = 0;

	for (size_t j = 0; j < surface->count; j++)
		sum += x[j] * curve_value(surface, &basis, j);
	return sum;
}

UnitIndex
model_unit_index(const Model *model)
{
	TextList units = model_names(model, "units", ANY_COUNT);
	UnitIndex index = {dictionary_create(), model_integer(model, "units_ignore_case", 0, 1)};

	for (size_t i = 0; i < units.count; i++)
		dictionary_code(index.names, units.items[i]);
	return index;
}

uint32_t
unit_find(UnitIndex index, Text name)
{
	return dictionary_find(index.names, index.ignores_case ? host_lower_case(name) : name);
}

uint32_t *
units_in_order(TextList units)
{
	uint32_t *order = NEW_ARRAY(uint32_t, units.count);

	for (uint32_t i = 0; i < units.count; i++)
		order[i] = i;
	sort_by_text(order, units.count, units.items);
	return order;
}

double
band_value(const Surface *surface, const double *bands, const Basis *basis, size_t curve)
{
	const double *band = bands + (curve * spline_size(surface->spline) + basis->first) * BAND_WIDTH;
	double sum = 0;

	for (size_t a = 0; a <= surface->spline.degree; a++)
		for (size_t b = 0; b <= surface->spline.degree; b++)
			sum += basis->values[a] * basis->values[b] * band[a * BAND_WIDTH + MOST_DEGREE + b - a];
	return sum;
}

double
curve_variance(const Curves *curves, double time, size_t curve)
{
	Spline spline = curves->surface.spline;
	Basis basis = spline_at(spline, time);
	double steps = fmax(fmax(spline.low - time, time - spline.high), 0) * spline_density(spline);

	return band_value(&curves->surface, curves->bands, &basis, curve) +
		   curves->drifts[curve] * (curves->penalty_order == 1 ? steps : steps * steps * steps / 3);
}

static bool
is_in_calendar(InputType type, double time)
{
	return is_calendar_type(type) && time >= FIRST_DAY && time < END_DAY;
}

void
time_cells(InputType type, double time, Cell *cells)
{
	Instant at = is_in_calendar(type, time) ? llround(time * ONE_DAY) : NO_INTEGER;

	cells[0].number = time;
	cells[1].integer = type == INPUT_DATE ? at : NO_INTEGER;
	cells[2].integer = type == INPUT_DATE ? NO_INTEGER : at;
}

const char *
time_for_people(InputType type, double time)
{
	struct tm parts;

	if (!is_in_calendar(type, time))
		return number_for_people(time, 6);

	time_t seconds = llround((time + DAYS_FROM_1970) * 86400);

	gmtime_r(&seconds, &parts);

	char *day = formatted("%04d-%02d-%02d", parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday);

	return type == INPUT_DATE ? day
							  : formatted("%s %02d:%02d%s", day, parts.tm_hour, parts.tm_min,
										  type == INPUT_TIMESTAMPTZ ? " UTC" : "");
}

void
require_time_like(InputType fitted, InputColumn column)
{
	if (is_calendar_type(fitted) != is_calendar_type(column.type))
		FAIL(PROBLEM_WRONG_TYPE,
			 formatted("%s must be %s", quoted(column.name),
					   is_calendar_type(fitted) ? "a date or timestamp" : "a number"),
			 .hint = "Give times of the kind that the model was fitted on.");
}
