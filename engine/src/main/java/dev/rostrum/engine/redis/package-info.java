/**
 * Redis's sorted-set and key commands. Their rules are part of the state machine, since they are
 * logged and replayed. Start at {@link dev.rostrum.engine.redis.RedisCommands}.
 */
@NullMarked
package dev.rostrum.engine.redis;

import org.jspecify.annotations.NullMarked;
