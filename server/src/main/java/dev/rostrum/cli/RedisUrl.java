package dev.rostrum.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rostrum.api.Addresses;
import dev.rostrum.api.RostrumException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.util.JedisURIHelper;

/**
 * The components of a {@code redis://} or {@code rediss://} URL. The authority is split here,
 * because {@link URI} reports no host, port or user if the host name contains an underscore.
 */
record RedisUrl(
    HostAndPort address,
    boolean tls,
    @Nullable String user,
    @Nullable String password,
    int database) {
  private static final int DEFAULT_PORT = 6379;

  /** The URL may contain a password, so the error quotes no part of it. */
  static RedisUrl parse(String url) {
    try {
      URI uri = new URI(url);
      boolean tls = JedisURIHelper.isRedisSSLScheme(uri);
      String authority = Objects.requireNonNullElse(uri.getRawAuthority(), "");
      int separator = authority.lastIndexOf('@');
      InetSocketAddress address = Addresses.parse(authority.substring(separator + 1), DEFAULT_PORT);
      String[] credentials = authority.substring(0, Math.max(0, separator)).split(":", 2);
      int database = JedisURIHelper.getDBIndex(uri);
      if (!(tls || JedisURIHelper.isRedisScheme(uri))
          || (separator >= 0 && credentials.length < 2)
          || database < 0) {
        throw createSyntaxError();
      }
      return new RedisUrl(
          new HostAndPort(address.getHostString(), address.getPort()),
          tls,
          credentials[0].isEmpty() ? null : decodePercentEscapes(credentials[0]),
          separator < 0 ? null : decodePercentEscapes(credentials[1]),
          database);
    } catch (URISyntaxException | RostrumException | NumberFormatException e) {
      throw createSyntaxError();
    }
  }

  private static IllegalArgumentException createSyntaxError() {
    return new IllegalArgumentException(
        "the URL must be like redis://[[USER]:PASSWORD@]HOST[:PORT][/DB]");
  }

  private static String decodePercentEscapes(String text) {
    return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
  }

  /** Omits the credentials. */
  @Override
  public String toString() {
    return address.toString();
  }
}
