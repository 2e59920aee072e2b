package dev.rostrum.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rostrum.engine.Sha256;
import io.github.bucket4j.Bucket;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The tokens that a node accepts. It keeps only their digests. Any thread may use it. */
public final class Tokens {
  public static final Tokens NONE = new Tokens(Map.of());

  private static final Grant EVERYTHING = new Grant(ByteBuffer.allocate(0), Scope.ADMIN, null);
  private static final Pattern ENTRY =
      Pattern.compile(
          "(?i)(read|write|admin)[\\s:]+([!-~&&[^:,'\"]]{16,256})(?:[\\s:]+([1-9]\\d{0,8}))?(?:\\s+#.*)?");

  /**
   * What a token allows.
   *
   * @param digest the token's SHA-256, which identifies it across reloads
   * @param rate shared by all its connections, or null if there is no limit
   */
  record Grant(ByteBuffer digest, Scope scope, @Nullable Bucket rate) {}

  private final List<Runnable> replacementListeners = new CopyOnWriteArrayList<>();
  private volatile Map<ByteBuffer, Grant> grants;

  /** Incremented after {@link #grants} is replaced. */
  private final AtomicInteger version = new AtomicInteger();

  private Tokens(Map<ByteBuffer, Grant> grants) {
    this.grants = grants;
  }

  /** Reads entries of the form {@code SCOPE TOKEN [RATE]}. No message quotes one. */
  public static Tokens parse(List<String> entries, String source) {
    Map<ByteBuffer, Grant> grants = new HashMap<>();
    for (int number = 1; number <= entries.size(); number++) {
      String text = entries.get(number - 1).strip();
      if (text.isEmpty() || text.startsWith("#")) {
        continue;
      }
      Matcher entry = ENTRY.matcher(text);
      if (!entry.matches()) {
        throw new IllegalArgumentException(
            source
                + ", line "
                + number
                + ": expected read, write or admin, then a token of 16 to 256 visible ASCII characters with no colon, comma or quote, then perhaps requests a second in plain digits");
      }
      Grant grant =
          new Grant(
              ByteBuffer.wrap(Sha256.newDigest().digest(entry.group(2).getBytes(UTF_8))),
              Scope.valueOf(entry.group(1).toUpperCase(Locale.ROOT)),
              entry.group(3) == null ? null : bucket(Long.parseLong(entry.group(3))));
      if (grants.put(grant.digest(), grant) != null) {
        throw new IllegalArgumentException(
            source + ", line " + number + ": the token is listed twice");
      }
    }
    if (grants.isEmpty()) {
      throw new IllegalArgumentException(source + " holds no token");
    }
    return new Tokens(grants);
  }

  private static Bucket bucket(long perSecond) {
    return Bucket.builder()
        .addLimit(limit -> limit.capacity(perSecond).refillGreedy(perSecond, Duration.ofSeconds(1)))
        .withNanosecondPrecision()
        .build();
  }

  /** Replaces all tokens, for open connections too. */
  public void replaceWith(Tokens replacement) {
    if (!areRequired() || !replacement.areRequired()) {
      throw new IllegalStateException("tokens cannot be enabled or disabled on a running node");
    }
    grants = replacement.grants;
    version.incrementAndGet();
    replacementListeners.forEach(Runnable::run);
  }

  /** Runs {@code listener} after each {@link #replaceWith}, on the caller's thread. */
  void addReplacementListener(Runnable listener) {
    if (areRequired()) {
      replacementListeners.add(listener);
    }
  }

  int getVersion() {
    return version.get();
  }

  /** Returns the current grant of the same token, or null if the token has been revoked. */
  @Nullable Grant findCurrentGrant(Grant previous) {
    return grants.get(previous.digest());
  }

  boolean areRequired() {
    return !grants.isEmpty();
  }

  /** Returns what a connection may do before it has shown a token. */
  @Nullable Grant anonymous() {
    return areRequired() ? null : EVERYTHING;
  }

  /** Takes the same time whichever token this is, or is close to. */
  @Nullable Grant check(byte[] token) {
    byte[] digest = Sha256.newDigest().digest(token);
    Grant found = anonymous();
    for (Map.Entry<ByteBuffer, Grant> each : grants.entrySet()) {
      found = MessageDigest.isEqual(digest, each.getKey().array()) ? each.getValue() : found;
    }
    return found;
  }
}
