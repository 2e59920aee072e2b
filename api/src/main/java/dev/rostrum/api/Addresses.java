package dev.rostrum.api;

import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the addresses of nodes. */
public final class Addresses {
  private static final Pattern ADDRESS =
      Pattern.compile("(?:\\[([\\w:.%]+)]|([\\w.-]+))(?::(\\d{1,5}))?");

  private Addresses() {}

  /**
   * Reads {@code HOST:PORT}, with an IPv6 address in brackets, and looks nothing up.
   *
   * @param usualPort for an address without one; 0 if it must have one
   */
  public static InetSocketAddress parse(String text, int usualPort) {
    boolean bareIpv6 = !text.contains("[") && text.indexOf(':') != text.lastIndexOf(':');
    Matcher parts = ADDRESS.matcher(bareIpv6 ? "[" + text.strip() + "]" : text.strip());
    int port =
        !parts.matches()
            ? 0
            : parts.group(3) == null ? usualPort : Integer.parseInt(parts.group(3));
    if (port < 1 || port > 65_535) {
      throw ErrorCode.BAD_REQUEST.exception(
          "'%.300s' is not HOST:PORT, with a port from 1 to 65535", Printable.of(text));
    }
    return InetSocketAddress.createUnresolved(
        Objects.requireNonNullElse(parts.group(1), parts.group(2)), port);
  }

  public static String format(InetSocketAddress address) {
    String host = address.getHostString();
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
  }
}
