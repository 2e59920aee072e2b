package dev.rostrum.files;

/** The kinds of file. */
public enum FileFormat {
  CSV,
  TSV,
  JSONL
}
