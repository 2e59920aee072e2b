package dev.rostrum.http;

import dev.rostrum.api.ErrorCode;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpVersion;
import java.util.BitSet;
import java.util.Iterator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Applies the rules of RFC 9112, section 3.2, for {@code Host} and absolute-form targets. */
public final class Hosts {
  private static final Pattern ABSOLUTE_FORM = Pattern.compile("(?is)https?://([^/?#]*)/?(.*)");

  /** The characters of a host name, an IP literal and a port. User information is not allowed. */
  private static final BitSet AUTHORITY_CHARACTERS = new BitSet();

  static {
    AUTHORITY_CHARACTERS.set('a', 'z' + 1);
    AUTHORITY_CHARACTERS.set('A', 'Z' + 1);
    "0123456789-._~%!$&'()*+,;=:[]".chars().forEach(AUTHORITY_CHARACTERS::set);
  }

  private Hosts() {}

  /**
   * Validates {@code Host}, and rewrites an absolute-form target to origin form. The target's
   * authority then replaces {@code Host}, so that {@link Origins} checks the effective host.
   *
   * @throws Problem with status 400 if {@code Host} is missing, repeated or malformed
   */
  public static void normalizeRequest(HttpRequest request) {
    validateHostHeader(request);
    if (request.uri().startsWith("/")) {
      return;
    }
    Matcher target = ABSOLUTE_FORM.matcher(request.uri());
    if (target.matches()) {
      String authority = target.group(1);
      if (authority.isEmpty() || !isValidAuthority(authority)) {
        throw createProblem("the URL's authority must be HOST or HOST:PORT");
      }
      request.headers().set(HttpHeaderNames.HOST, authority);
      request.setUri("/" + target.group(2));
    }
  }

  private static void validateHostHeader(HttpRequest request) {
    Iterator<? extends CharSequence> values =
        request.headers().valueCharSequenceIterator(HttpHeaderNames.HOST);
    if (!values.hasNext()) {
      if (request.protocolVersion().compareTo(HttpVersion.HTTP_1_1) >= 0) {
        throw createProblem("an HTTP/1.1 request must have a Host header");
      }
    } else if (!isValidAuthority(values.next())) {
      throw createProblem("the Host header must be HOST or HOST:PORT");
    } else if (values.hasNext()) {
      throw createProblem("the request has more than one Host header");
    }
  }

  private static boolean isValidAuthority(CharSequence authority) {
    for (int i = 0; i < authority.length(); i++) {
      if (!AUTHORITY_CHARACTERS.get(authority.charAt(i))) {
        return false;
      }
    }
    return true;
  }

  private static Problem createProblem(String detail) {
    return Problem.of(ErrorCode.BAD_REQUEST.exception("%s", detail));
  }
}
