package dev.rostrum.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.Trailers;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;

/**
 * A write with an idempotency key. Once it has succeeded, a repeat changes nothing and gets the
 * same result, and any other write with that key fails with {@link ErrorCode#KEY_REUSED}. See
 * {@link Limits#IDEMPOTENCY_WINDOW}.
 */
public record KeyedWrite<R>(String key, Request<R> write) implements Request<R> {
  public KeyedWrite {
    byte[] bytes = key.getBytes(UTF_8);
    Limits.checkIdempotencyKey(bytes.length);
    if (!new String(bytes, UTF_8).equals(key)) {
      throw ErrorCode.BAD_REQUEST.exception("the idempotency key is not valid Unicode");
    }
    if (!write.opcode().isWrite() || write instanceof KeyedWrite) {
      throw ErrorCode.BAD_REQUEST.exception("only a write takes an idempotency key, and only one");
    }
  }

  @Override
  public Opcode opcode() {
    return write.opcode();
  }

  @Override
  public int flags() {
    return Frames.KEYED;
  }

  @Override
  public void writeBody(WireWriter out) {
    write.writeBody(out);
    Trailers.writeKey(key.getBytes(UTF_8), out);
  }

  @Override
  public R readResult(WireReader in) {
    return write.readResult(in);
  }
}
