/**
 * Ordered rows in pages of bytes: a blocked skiplist, and a hash index from player to block. It
 * knows words and positions, and nothing of boards or requests.
 */
@NullMarked
package dev.rostrum.engine.store;

import org.jspecify.annotations.NullMarked;
