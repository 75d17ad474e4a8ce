/*
 * runsort.h
 *	  The sort engine's interface.
 *
 * The engine sorts rows of Datums, stably and within a memory limit.  It knows
 * no plan, slot or relation, and keeps no global state.  The calls come in
 * this order:
 *
 *	  create { begin put* [sort_early put* receive*] sort (get* | send) end }*
 *	  destroy
 *
 * One Runsort serves any number of sorts of the same shape, and starting the
 * next costs next to nothing.  After an error nothing need be called: the
 * memory goes with its context, and the file with its resource owner.
 */
#ifndef RUNSORT_H
#define RUNSORT_H

#include "access/tupdesc.h"

#include "engine/options.h"
#include "key/key.h"

typedef struct Runsort Runsort;

/*
 * The Runsort lives in a child of the current memory context.  It copies what
 * it needs of the descriptor and the keys.  A column may be in several keys.
 */
extern Runsort *runsort_create(RunsortRowForm form, TupleDesc desc,
							   const RunsortKeyDef *keys, int nkeys);
extern void runsort_destroy(Runsort *sort);

/*
 * For a caller that must not depend on any codec being right.  Returns true if
 * the order is then the comparators' own work, or that of plain integers.  If
 * not, it is cheaper to check as the rows are read: mark the groups, and look
 * out for RUNSORT_OUT_OF_ORDER.  Call it before the first begin.
 */
extern bool runsort_distrust_codecs(Runsort *sort);

extern RunsortRowForm runsort_form(const Runsort *sort);

/* Any temporary file will belong to the resource owner current at begin. */
extern void runsort_begin(Runsort *sort, const RunsortOptions *options);
extern void runsort_end(Runsort *sort);

/*
 * Copy a row in.  As in a heap tuple, toasted values stay toasted, expanded
 * ones are flattened, and short ones lose their four-byte header.
 */
extern void runsort_put(Runsort *sort, const Datum *values, const bool *isnull);

/* The same for rows that lie one after another in the arrays, but faster. */
extern void runsort_put_many(Runsort *sort, const Datum *values,
							 const bool *isnull, int count);

/* Not for narrow rows.  Columns that a tuple lacks are taken for NULL. */
extern void runsort_put_tuples(Runsort *sort, const RunsortTuple *tuples,
							   int count);

/*
 * With a bound, most rows can be refused by their first key, and need not be
 * read any further.  If sifting is worth it now, pass those keys of the next
 * rows.  It lists the positions of the rows to put, and returns their number.
 * The others count as put.
 */
extern bool runsort_wants_sifting(Runsort *sort);
extern int runsort_sift(Runsort *sort, const Datum *values, const bool *isnull,
						int count, int *kept);

extern void runsort_sort(Runsort *sort);

/*
 * Before the first row is fetched: have each row marked with its relation to
 * the one before, on so many keys.  Those must be the keys of any quota, which
 * is then met exactly.  With marks or a quota, the only move back is a rescan.
 */
extern void runsort_mark_groups(Runsort *sort, int nkeys);

/* The mark of the last row that was fetched. */
extern RunsortRelation runsort_relation(Runsort *sort);

/*
 * Fetch the next or previous row, with the cursor rules of tuplesort, in the
 * form that the sort has.  A tuple, and values passed by reference, last until
 * the next call on this sort, other than mark and stats.  Neither put nor get
 * checks for interrupts on every row.
 */
extern bool runsort_get(Runsort *sort, bool forward, Datum *values,
						bool *isnull);
extern MinimalTuple runsort_get_tuple(Runsort *sort, bool forward);

/*
 * Fetch some of the next narrow rows, to lie one after another in the arrays.
 * Returns how many: none at the end, and otherwise from 1 to "most", which is
 * at most RUNSORT_BLOCK_ROWS.  Any marks go into "relations".
 */
extern int runsort_get_many(Runsort *sort, Datum *values, bool *isnull,
							uint8 *relations, int most);

/* Pass over so many rows, or as many as there are.  Returns how many. */
extern int64 runsort_skip(Runsort *sort, int64 rows);

extern void runsort_rescan(Runsort *sort);
extern void runsort_mark(Runsort *sort);
extern void runsort_restore(Runsort *sort);

/*
 * Parallel sorts, which have no bound.  Send writes all the sorted rows to a
 * stream.  Receive adds them to a sort of the same shape, as one run that is
 * read as the merge goes.  Before it waits for that, the receiver may sort its
 * own rows early.
 */
extern void runsort_sort_early(Runsort *sort);
extern void runsort_send(Runsort *sort, RunsortStream *stream);
extern void runsort_receive(Runsort *sort, RunsortStream *stream);

/* Valid once the rows are sorted, and until the next begin. */
extern const RunsortStats *runsort_stats(Runsort *sort);

#endif /* RUNSORT_H */
