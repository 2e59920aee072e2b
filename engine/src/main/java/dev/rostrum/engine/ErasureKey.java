package dev.rostrum.engine;

import dev.rostrum.api.ErasureList.Erasure;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The key of a list of erasures, which hashes players' ids. Owned by one thread. */
final class ErasureKey {
  private static final String ALGORITHM = "HmacSHA256";

  /** The first 128 bits of an id's HMAC. */
  record Hash(long high, long low) {
    static Hash of(Erasure erasure) {
      return new Hash(erasure.hashHigh(), erasure.hashLow());
    }

    Erasure toErasure(Instant time) {
      return new Erasure(high, low, time);
    }
  }

  private final byte[] bytes;
  private final Mac mac;

  ErasureKey(byte[] bytes) {
    this.bytes = bytes.clone();
    try {
      mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(bytes, ALGORITHM));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("the JDK lacks " + ALGORITHM, e);
    }
  }

  Hash computeHash(byte[] playerId) {
    ByteBuffer digest = ByteBuffer.wrap(mac.doFinal(playerId));
    return new Hash(digest.getLong(), digest.getLong());
  }

  /** Returns a public identifier: part of the hash of the empty id, which no player has. */
  String computeId() {
    return HexFormat.of().toHexDigits(computeHash(new byte[0]).high());
  }

  byte[] toBytes() {
    return bytes.clone();
  }
}
