/*
 * losers.c
 *	  Ordering a merge's batch with a tree of losers.
 *
 * Of all merges this compares least: once per level for each row.  With two
 * runs the tree has one node, and is the plain two-way merge.
 *
 * For n players, node i has the children 2i and 2i + 1, node n + p is player p,
 * and each node below n keeps the loser of the match between its subtrees.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "engine/merge/merge.h"

typedef struct Tournament
{
	RunsortOrder *order;
	RunsortPool *pool;
	RunsortPartition **players;
	int nplayers;
	int *losers;
	int *played; /* per player: its rows that have gone into the batch */
} Tournament;

/* A player's next row, or NULL if it has given all that the batch takes. */
static inline const char *
next_row(const Tournament *tournament, int player)
{
	const RunsortPartition *partition = tournament->players[player];

	if (tournament->played[player] == partition->taken)
		return NULL;
	return runsort_pool_row(tournament->pool, partition,
							tournament->played[player]);
}

/* Play a match at a node, leave the loser there, and return the winner. */
static inline int
challenge(Tournament *tournament, int node, int player)
{
	int holder = tournament->losers[node];
	const char *held = next_row(tournament, holder);
	const char *row = next_row(tournament, player);

	if (held == NULL || (row != NULL && runsort_order_precedes(
											tournament->order, 0, row, held)))
		return player;
	tournament->losers[node] = player;
	return holder;
}

/* Play all matches of a subtree, and return its winner. */
static int
play_subtree(Tournament *tournament, int node)
{
	CHECK_FOR_INTERRUPTS();
	if (node >= tournament->nplayers)
		return node - tournament->nplayers;
	tournament->losers[node] = play_subtree(tournament, 2 * node);
	return challenge(tournament, node, play_subtree(tournament, 2 * node + 1));
}

void
runsort_losers_merge(RunsortOrder *order, RunsortPool *pool,
					 RunsortPartition **partitions, int count)
{
	/* The pool has at least two scratch words for each partition. */
	int *numbers = (int *) pool->scratch.words;
	Tournament tournament = {order, pool,	 partitions,
							 count, numbers, numbers + count};
	RunsortBatch *batch = &pool->batch;
	int last_winner = -1;
	int winner;
	const char *row;

	memset(tournament.played, 0, count * sizeof(int));
	winner = play_subtree(&tournament, 1);

	batch->count = 0;
	while ((row = next_row(&tournament, winner)) != NULL)
	{
		const RunsortPartition *partition = partitions[winner];
		bool won_again = winner == last_winner;
		const char *following;

		CHECK_FOR_INTERRUPTS();
		batch->entries[batch->count++] =
			runsort_pool_first_ref(pool, partition) +
			partition->window[tournament.played[winner]++];
		last_winner = winner;

		/* A winning streak suggests duplicates, which need no matches. */
		following = next_row(&tournament, winner);
		if (won_again && count > 2 && following != NULL &&
			runsort_order_compare(order, 0, row, following) == 0)
			continue;

		for (int node = (count + winner) / 2; node > 0; node /= 2)
			winner = challenge(&tournament, node, winner);
	}
}
