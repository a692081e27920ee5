/*
 * copula.h
 *		The chances of a row's treatment and outcomes, when a copula joins their errors.
 *
 * Equation j gives 1 when eta_j + e_j >= 0, for a standard logistic e_j.  The
 * equations are the treatment, the outcome and, under Clayton's copula only, a
 * next outcome that is seen only where the outcome is 1.
 *
 * Each function takes up to COPULA_BLOCK rows, which it works on side by side.
 */
#ifndef ATTRIB_TREATMENT_COPULA_H
#define ATTRIB_TREATMENT_COPULA_H

#include "base/compiler.h"

#define COPULA_BLOCK 128
#define MOST_EQUATIONS 3
#define HIGHEST_TAU 0.9

/* The index of theta among the derivatives, after those of the equations. */
#define BY_THETA MOST_EQUATIONS

typedef enum CopulaFamily
{
	COPULA_CLAYTON,
	COPULA_FRANK,
	COPULA_GAUSSIAN
} CopulaFamily;

extern const char *const copula_names[];

typedef struct Copula
{
	CopulaFamily family;
	int equations;
	double theta;
} Copula;

/* What a row shows, as digits: the treatment, the outcome, and the next outcome if seen. */
typedef enum CopulaCell
{
	CELL_00,
	CELL_01,
	CELL_010,
	CELL_011,
	CELL_10,
	CELL_11,
	CELL_110,
	CELL_111,
	CELL_COUNT
} CopulaCell;

static inline int
cell_equations(CopulaCell cell)
{
	return cell % CELL_10 < CELL_010 ? 2 : 3;
}

/* What an equation gave.  The next outcome is 0 where the outcome is. */
static inline bool
cell_shows(CopulaCell cell, int equation)
{
	return equation == 0   ? cell >= CELL_10
		   : equation == 1 ? cell % CELL_10 != CELL_00
						   : cell % CELL_10 == CELL_011;
}

typedef double Lanes[COPULA_BLOCK] __attribute__((aligned(64)));

/* NOLINTNEXTLINE(bugprone-macro-parentheses): i is declared here. */
#define EACH_LANE(i, count) _Pragma("omp simd") for (size_t i = 0; i < (count); i++)

typedef struct Predictors
{
	const double *eta[MOST_EQUATIONS]; /* those that a cell lacks are not read */
	size_t count;
} Predictors;

/* The derivatives of log p, by each eta and by theta. */
typedef struct CellSlopes
{
	Lanes first[BY_THETA + 1];
	Lanes second[BY_THETA + 1][BY_THETA + 1]; /* [j][k] for j <= k */
} CellSlopes;

/* Index 0 is the outcome, and 1 is the outcome and the next one together. */
typedef struct Chances
{
	Lanes treated;
	Lanes outcome[2];
	Lanes treated_and_outcome[2];
} Chances;

/* Minus infinity where negative dependence rules the cell out. */
extern void copula_log_cell(Copula copula, CopulaCell cell, Predictors rows, double *log_p);

/* `log_p` is from copula_log_cell, and finite.  `order` is 1 or 2. */
extern void copula_cell_slopes(Copula copula, CopulaCell cell, Predictors rows, const double *log_p,
							   int order, CellSlopes *slopes);

/* To an absolute accuracy only, which serves for averages. */
extern void copula_chances(Copula copula, Predictors rows, Chances *chances);

/* Kendall's tau rises with theta, and both are 0 under independence. */
extern double copula_tau(CopulaFamily family, double theta);
extern double copula_theta(CopulaFamily family, double tau);
extern double copula_lowest_tau(CopulaFamily family, int equations);

#endif
