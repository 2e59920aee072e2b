package dev.rostrum.api.wire;

/**
 * The first eight bytes in each direction: {@code RSTM}, then a 32-bit version. The server answers
 * with the version that it speaks, and closes the connection if that is not the client's.
 */
public final class Handshake {
  public static final int BYTES = 8;
  public static final int MAGIC = 'R' | 'S' << 8 | 'T' << 16 | 'M' << 24;
  public static final int VERSION = 1;

  private Handshake() {}

  public static byte[] greeting() {
    WireWriter out = new WireWriter();
    out.writeInt(MAGIC);
    out.writeInt(VERSION);
    return out.toByteArray();
  }
}
