/** Results and arguments as text, the same for the command line and for HTTP. */
@NullMarked
package dev.rostrum.text;

import org.jspecify.annotations.NullMarked;
