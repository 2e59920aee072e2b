/**
 * Scores in files and in SQL queries: reading them, checking them before an import, and writing
 * them.
 */
@NullMarked
package dev.rostrum.files;

import org.jspecify.annotations.NullMarked;
