package dev.rostrum.api;

/** The result of a request that has nothing to report. */
public enum Done {
  DONE
}
