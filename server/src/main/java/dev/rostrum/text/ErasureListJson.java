package dev.rostrum.text;

import dev.rostrum.api.ErasureList;
import dev.rostrum.api.ErasureList.Erasure;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.wire.WireWriter;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.CRC32C;

/** A page of the list of erasures as JSON: an HTTP response, and one line of a list's file. */
public final class ErasureListJson {
  /** The members, as an HTTP route describes them. An erasure is {@code "HASH TIME"}. */
  public static final String SHAPE =
      "key_id:text key:text unlisted_through:time? oldest_index:int first_index:int cursor:int erasures:[text] checksum:int";

  private static final HexFormat HEX = HexFormat.of();
  private static final int LONG_DIGITS = 16;

  private ErasureListJson() {}

  public static List<Field> toFields(ErasureList.Page page) {
    return List.of(
        new Field("key_id", page.keyId()),
        new Field("key", page.key()),
        new Field("unlisted_through", page.unlistedThrough().orElse(null)),
        new Field("oldest_index", page.oldestIndex()),
        new Field("first_index", page.firstIndex()),
        new Field("cursor", page.cursor()),
        new Field(
            "erasures", page.erasures().stream().map(ErasureListJson::formatErasure).toList()),
        new Field("checksum", computeChecksum(page)));
  }

  /** Parses what {@link #toFields} gives, and throws {@code BAD_REQUEST} for anything else. */
  public static ErasureList.Page parsePage(String json) {
    Map<String, Object> object = Json.readObject(json);
    try {
      List<?> erasures = getMember(object, "erasures", List.class);
      ErasureList.Page page =
          new ErasureList.Page(
              getMember(object, "key_id", String.class),
              getMember(object, "key", String.class),
              Optional.ofNullable(object.get("unlisted_through"))
                  .map(time -> Instant.parse(time.toString())),
              getMember(object, "oldest_index", Number.class).longValue(),
              getMember(object, "first_index", Number.class).longValue(),
              getMember(object, "cursor", Number.class).longValue(),
              erasures.stream().map(text -> parseErasure(String.valueOf(text))).toList());
      if (computeChecksum(page) != getMember(object, "checksum", Number.class).longValue()) {
        throw ErrorCode.BAD_REQUEST.exception("the page fails its checksum");
      }
      return page;
    } catch (DateTimeException | IllegalArgumentException | IndexOutOfBoundsException e) {
      throw ErrorCode.BAD_REQUEST.exception("a hash or a time is malformed: %.200s", e.toString());
    }
  }

  private static <T> T getMember(Map<String, Object> object, String name, Class<T> type) {
    Object value = object.get(name);
    if (value == null || !type.isInstance(value)) {
      throw ErrorCode.BAD_REQUEST.exception("member '%s' is missing or has the wrong type", name);
    }
    return type.cast(value);
  }

  private static String formatErasure(Erasure erasure) {
    return HEX.toHexDigits(erasure.hashHigh())
        + HEX.toHexDigits(erasure.hashLow())
        + " "
        + erasure.time();
  }

  private static Erasure parseErasure(String text) {
    return new Erasure(
        HexFormat.fromHexDigitsToLong(text, 0, LONG_DIGITS),
        HexFormat.fromHexDigitsToLong(text, LONG_DIGITS, 2 * LONG_DIGITS),
        Instant.parse(text.substring(2 * LONG_DIGITS + 1)));
  }

  private static long computeChecksum(ErasureList.Page page) {
    WireWriter encoded = new WireWriter();
    page.write(encoded);
    CRC32C crc = new CRC32C();
    crc.update(encoded.array(), 0, encoded.size());
    return crc.getValue();
  }
}
