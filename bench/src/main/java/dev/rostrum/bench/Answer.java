package dev.rostrum.bench;

import java.util.List;

/**
 * What a reply says, in any protocol.
 *
 * @param value the request's {@link Traffic#value}
 * @param rank the player's rank, or that of the first of the scores; 0 if the reply has none
 */
record Answer(Operation operation, int player, long value, long rank, List<Long> scores) {}
