/** Writing and restoring backups, with the embedded history and the list of erasures. */
@NullMarked
package dev.rostrum.backup;

import org.jspecify.annotations.NullMarked;
