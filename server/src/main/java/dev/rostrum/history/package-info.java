/** The score history: from the engine to an outbox on disk, and from there into SQL. */
@NullMarked
package dev.rostrum.history;

import org.jspecify.annotations.NullMarked;
