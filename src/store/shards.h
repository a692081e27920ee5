/*
 * shards.h
 *		Lets one fit run over rows that lie on several machines.
 *
 * The coordinator and every shard run the same fit: the first on no rows, and
 * each of the others on its own.  After a scan, the code lists what it has added
 * up and calls shards_merge(), which turns those numbers into the totals of all:
 *
 *		frame_scan(frame, add_rows, &sums);
 *		shards_add(frame->shards, &sums.value, 1);
 *		shards_merge(frame->shards, "likelihood");
 *
 * A shard keeps nothing between passes.  It is sent the *history* of the totals
 * so far, retraces the fit from those without scanning, makes the next scan, and
 * leaves the fit at its merge with the answer.  So a decision may rest on merged
 * numbers only.  Anyone can forge a history: check a number that sizes memory.
 *
 * The history grows with each pass.  A fit whose passes each follow from a short
 * *order* keeps only that at the end of it, and its shards need not solve anything.
 *
 * For rows that are all here, `shards` is NULL and these functions do nothing.
 */
#ifndef ATTRIB_STORE_SHARDS_H
#define ATTRIB_STORE_SHARDS_H

#include "base/bytes.h"
#include "store/dictionary.h"

typedef struct Shards Shards;

/* Returns the answer of each shard that has rows. */
typedef TextList (*ShardAsker)(void *context, Text history);
typedef void (*ShardedFit)(void *context, Shards *shards);

extern void shards_coordinate(ShardedFit fit, ShardAsker ask, void *context);
extern Text shards_answer(ShardedFit fit, Text history, void *context);

/* Announces a scan, which a merge must follow.  False if its totals are known already. */
extern bool shards_need_scan(Shards *shards);

/* Each lists numbers for the next merge. */
extern void shards_add(Shards *shards, double *values, size_t count);
extern void shards_least(Shards *shards, double *values, size_t count);
extern void shards_greatest(Shards *shards, double *values, size_t count);

/* The keys gain those of the others.  `*sums` holds `width` numbers for each code, and may move. */
extern void shards_add_by_key(Shards *shards, Dictionary *keys, double **sums, size_t width);

extern void shards_merge(Shards *shards, const char *step);

/* The coordinator's parameters, since another CPU may have rounded its way to slightly others. */
extern const double *shards_agree(Shards *shards, const double *values, size_t count);

/* The coordinator says what to scan for the next merge, which then stays out of the history. */
extern void shards_give_order(Shards *shards, Text order);

/* On a shard, the order that ends its history.  Elsewhere NO_TEXT. */
extern Text shards_take_order(Shards *shards);

extern _Noreturn void reject_changed_rows(void);

#endif
