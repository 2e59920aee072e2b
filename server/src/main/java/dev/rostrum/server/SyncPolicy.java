package dev.rostrum.server;

/** When the log reaches the disk. */
public enum SyncPolicy {
  /** Before a write takes effect, so no reply shows anything that a power cut could undo. */
  ALWAYS,
  /** Once a second. A killed process still loses nothing; a power cut can lose that second. */
  EVERYSEC
}
