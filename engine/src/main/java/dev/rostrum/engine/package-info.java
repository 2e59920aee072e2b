/** The ranking state machine. Start at {@link dev.rostrum.engine.Engine}. */
@NullMarked
package dev.rostrum.engine;

import org.jspecify.annotations.NullMarked;
