/** The {@code rostrum} command. */
@NullMarked
package dev.rostrum.cli;

import org.jspecify.annotations.NullMarked;
