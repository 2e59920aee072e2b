package dev.rostrum.api;

import java.util.List;

/**
 * Part of a board as it was when its export began.
 *
 * @param cursor what fetches the next page, or 0 after the last
 * @param size the number of entries in the whole export
 */
public record ExportPage(long cursor, long size, List<Entry> entries) {}
