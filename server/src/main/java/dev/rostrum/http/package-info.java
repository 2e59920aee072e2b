/** The HTTP API as a translation to and from requests, and the pages. It opens no socket. */
@NullMarked
package dev.rostrum.http;

import org.jspecify.annotations.NullMarked;
