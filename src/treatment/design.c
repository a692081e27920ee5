/*
 * design.c
 *		Joins the columns of the three designs, and codes the collapsed rows with them.
 */
#include "treatment/design.h"

#include "design/block.h"

#define MOST_GROUPS 300

/* Where the rows' entry comes from. */
typedef struct Entry
{
	Part part;
	const DesignTerm *term;
	size_t index; /* among that design's dense terms, or among its sparse ones */
} Entry;

static double
row_total(const Collapsed *collapsed, size_t i, CopulaCell from)
{
	double total = 0;

	for (CopulaCell cell = from; cell < CELL_COUNT; cell++)
		total += collapsed->weights[i][cell];
	return total;
}

/* The designs' centres come from the means, whose last bits depend on the order of the rows. */
static const Frame *
with_canonical_means(const Frame *frame, const Collapsed *collapsed)
{
	const Layout *layout = frame->layout;
	Frame *copy = NEW(Frame);

	*copy = *frame;
	copy->numbers = NEW_ARRAY(NumberSummary, layout->numbers.count);
	for (size_t j = 0; j < layout->numbers.count; j++)
	{
		double sum = 0, weight = 0;

		host_check_interrupts();
		copy->numbers[j] = frame->numbers[j];
		for (size_t i = 0; i < collapsed->count; i++)
		{
			double x = row_number(layout, collapsed->rows + i * layout->format->row_size, j);

			sum += row_total(collapsed, i, 0) * (x - frame->numbers[j].low);
			weight += row_total(collapsed, i, 0);
		}
		copy->numbers[j].mean = frame->numbers[j].low + sum / weight;
	}
	return copy;
}

static bool
is_same_term(const Design *a, const DesignTerm *s, const Design *b, const DesignTerm *t)
{
	bool is_same = s->term.count == t->term.count && s->centre == t->centre;

	for (size_t i = 0; is_same && i < s->term.count; i++)
		is_same =
			s->first_levels[i] == t->first_levels[i] && s->shifts[i] == t->shifts[i] &&
			a->variables[s->term.variables[i]].offset == b->variables[t->term.variables[i]].offset;
	return is_same;
}

/* The selection's term that has the same columns as this covariate, or NULL. */
static const DesignTerm *
find_shared(const TreatmentDesign *design, const DesignTerm *term)
{
	const Design *selection = design->designs[PART_SELECTION];

	for (size_t i = 0; i < selection->term_count; i++)
		if (is_same_term(selection, &selection->terms[i], design->designs[PART_COVARIATES], term))
			return &selection->terms[i];
	return NULL;
}

/* Adds a design's terms to the entries, and its columns to those of the rows. */
static void
join_columns(TreatmentDesign *design, Part part, Entry *entries, TreatmentRows *sizes)
{
	const Design *own = design->designs[part];
	size_t counts[2] = {0};

	design->columns[part] = NEW_ARRAY(size_t, own->column_count);
	for (const DesignTerm *term = own->terms; term < own->terms + own->term_count; term++)
	{
		const DesignTerm *shared = part == PART_COVARIATES ? find_shared(design, term) : NULL;
		Entry entry = {part, term, counts[term->is_sparse]++};

		for (size_t j = 0; j < term->width; j++)
			design->columns[part][term->first + j] =
				shared ? shared->first + j : sizes->column_count++;
		if (sizes->column_count > MOST_TREATMENT_COLUMNS)
			FAIL(PROBLEM_PAST_LIMIT,
				 formatted("too many columns, with those of %s", quoted(term->name)),
				 formatted("A treatment model may have %d, and each level takes one.",
						   MOST_TREATMENT_COLUMNS),
				 "Pool the rare levels, or leave out terms.");
		if (!shared)
			entries[sizes->width++] = entry;
	}
}

static void
name_groups(TreatmentDesign *design, TreatmentRows *sizes)
{
	const TreatmentPlan *plan = design->plan;

	design->groups = NEW_ARRAY(Label, MOST_GROUPS);
	sizes->grouping_count = plan->grouping_count;
	for (size_t g = 0; g < plan->grouping_count; g++)
	{
		Levels levels = design->frame->levels[plan->groupings[g]];
		Text column = design->frame->layout->labels.items[plan->groupings[g]].variable.column;

		if (sizes->group_count + levels.count > MOST_GROUPS)
			FAIL(PROBLEM_PAST_LIMIT, formatted("too many groups, with those of %s", quoted(column)),
				 formatted("Effects are reported for at most %d.", MOST_GROUPS),
				 "Cut a number into bands in the query, or pool the rare levels.");
		for (size_t k = 0; k < levels.count; k++)
			design->groups[sizes->group_count++] = (Label){NO_TEXT, column, levels.names[k]};
	}
}

static void
copy_entry(const TreatmentDesign *design, const Block *block, Entry entry, size_t at)
{
	TreatmentRows *rows = design->rows;
	const size_t *columns = design->columns[entry.part];

	for (size_t i = 0; i < block->count; i++, at += rows->width)
	{
		size_t sparse = entry.index * block->capacity + i;

		rows->values[at] = entry.term->is_sparse ? block->values[sparse]
												 : block->dense[i * block->stride + entry.index];
		rows->columns[at] =
			(uint16_t) columns[entry.term->is_sparse ? block->columns[sparse] : entry.term->first];
	}
}

static void
fill_entries(const TreatmentDesign *design, const Collapsed *collapsed, const Entry *entries)
{
	Block *blocks[PART_COUNT];

	for (Part part = 0; part < PART_COUNT; part++)
		blocks[part] = block_create(design->designs[part], BLOCK_ROWS);
	for (size_t first = 0; first < collapsed->count; first += BLOCK_ROWS)
	{
		host_check_interrupts();
		for (Part part = 0; part < PART_COUNT; part++)
			block_load(blocks[part], collapsed->rows + first * design->designs[part]->row_size,
					   LESSER(BLOCK_ROWS, collapsed->count - first));
		for (size_t e = 0; e < design->rows->width; e++)
			copy_entry(design, blocks[entries[e].part], entries[e],
					   first * design->rows->width + e);
	}
}

static void
fill_groups(const TreatmentDesign *design, const Collapsed *collapsed)
{
	const Layout *layout = design->frame->layout;
	TreatmentRows *rows = design->rows;

	for (size_t g = 0, first = 0; g < rows->grouping_count; g++)
	{
		size_t slot = design->plan->groupings[g];
		Levels levels = design->frame->levels[slot];

		for (size_t i = 0; i < collapsed->count; i++)
		{
			uint32_t code = row_code(layout, collapsed->rows + i * layout->format->row_size, slot);

			rows->groups[i * rows->grouping_count + g] = (uint16_t) (first + levels.by_code[code]);
		}
		first += levels.count;
	}
}

static void
count_patterns(const Collapsed *collapsed, size_t *cell_starts)
{
	for (size_t i = 0; i < collapsed->count; i++)
		for (CopulaCell cell = 0; cell < CELL_COUNT; cell++)
			cell_starts[cell + 1] += collapsed->weights[i][cell] > 0;
	for (CopulaCell cell = 0; cell < CELL_COUNT; cell++)
		cell_starts[cell + 1] += cell_starts[cell];
}

static void
fill_patterns(TreatmentRows *rows, const Collapsed *collapsed)
{
	size_t next[CELL_COUNT];

	memcpy(next, rows->cell_starts, sizeof next);
	for (size_t i = 0; i < collapsed->count; i++)
	{
		host_check_interrupts();
		rows->weights[i] = row_total(collapsed, i, 0);
		rows->treated_weights[i] = row_total(collapsed, i, CELL_10);
		for (CopulaCell cell = 0; cell < CELL_COUNT; cell++)
			if (collapsed->weights[i][cell] > 0)
			{
				rows->pattern_rows[next[cell]] = (uint32_t) i;
				rows->pattern_weights[next[cell]++] = collapsed->weights[i][cell];
			}
	}
}

TreatmentDesign *
treatment_design_create(const Frame *frame, const TreatmentPlan *plan)
{
	const FormulaPart *parts[PART_COUNT] = {&plan->formulas.selection, &plan->formulas.covariates,
											&plan->formulas.modifiers};
	TreatmentDesign *design = NEW(TreatmentDesign);
	Collapsed collapsed = collapse_rows(frame, plan);
	TreatmentRows sizes = {plan->equations, .row_count = collapsed.count};
	Entry *entries = NEW_ARRAY(Entry, MOST_TREATMENT_COLUMNS);

	*design = (TreatmentDesign){plan, with_canonical_means(frame, &collapsed)};
	for (Part part = 0; part < PART_COUNT; part++)
	{
		sizes.base_width = sizes.width;
		sizes.treatment_column = sizes.column_count;
		design->designs[part] = design_create(design->frame, parts[part], CENTRED);
		join_columns(design, part, entries, &sizes);
	}
	name_groups(design, &sizes);
	count_patterns(&collapsed, sizes.cell_starts);
	design->rows = treatment_rows_create(sizes);
	fill_entries(design, &collapsed, entries);
	fill_groups(design, &collapsed);
	fill_patterns(design->rows, &collapsed);
	host_free(collapsed.rows);
	host_free(collapsed.weights);
	choose_parameters(design);
	return design;
}
