/**
 * Sealed periods, and their way out of memory. Whether one's rows are still in memory is not logged
 * state, so no write reads them. Start at {@link dev.rostrum.engine.archive.SealedSet}.
 */
@NullMarked
package dev.rostrum.engine.archive;

import org.jspecify.annotations.NullMarked;
