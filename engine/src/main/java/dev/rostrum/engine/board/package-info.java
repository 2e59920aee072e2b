/** Boards, their names, and the operations on players that every protocol shares. */
@NullMarked
package dev.rostrum.engine.board;

import org.jspecify.annotations.NullMarked;
