package dev.rostrum.text;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.jr.ob.JSON;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.PlayerId;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads JSON into maps and lists, and writes {@link Field}s. */
public final class Json {
  private static final int MAX_DEPTH = 32;

  public static final JsonFactory FACTORY =
      JsonFactory.builder()
          .streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES) // clients choose them
          .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
          .disable(StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
          .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
          .build();

  private Json() {}

  /** It is made on first use, which most verbs never come to. */
  private static final class Trees {
    static final JSON MAPPER = JSON.builder(FACTORY).build();
  }

  /** Reads one object, and refuses anything else or more. */
  public static Map<String, Object> readObject(String text) {
    try (JsonParser parser = FACTORY.createParser(text)) {
      Object value = parser.nextToken() == JsonToken.START_OBJECT ? read(parser) : null;
      if (value == null || parser.nextToken() != null) {
        throw ErrorCode.BAD_REQUEST.exception("expected one JSON object");
      }
      return asObject(value);
    } catch (IOException e) {
      throw ErrorCode.BAD_REQUEST.exception(
          "that is not valid JSON: %.200s",
          e instanceof JsonProcessingException syntax
              ? syntax
                  .getOriginalMessage()
                  .replaceFirst("( \\((start marker|for)|: enable `).*", "")
              : e.toString());
    }
  }

  @SuppressWarnings("unchecked") // the keys of JSON are text
  public static Map<String, Object> asObject(Object value) {
    return (Map<String, Object>) value;
  }

  private static Object read(JsonParser parser) throws IOException {
    return Trees.MAPPER.anyFrom(parser);
  }

  /** Writes maps, lists and plain values. */
  public static byte[] pretty(Object tree) throws IOException {
    return Trees.MAPPER.with(JSON.Feature.PRETTY_PRINT_OUTPUT).asBytes(tree);
  }

  /**
   * Estimates the length of a binary reply as JSON. Control characters and supplementary code
   * points count as their escapes. That also allows for field names, since numbers are mostly zero
   * bytes.
   */
  public static long estimateBytes(byte[] reply, int from, int to) {
    long bytes = 0;
    for (int at = from; at < to; at++) {
      int value = reply[at] & 0xFF;
      bytes +=
          value < ' '
              ? 6
              : value >= 0xF0 && value < 0xF8 ? 9 : value == '"' || value == '\\' ? 2 : 1;
    }
    return bytes;
  }

  public static byte[] toBytes(List<Field> object) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(256);
    try (JsonGenerator generator = FACTORY.createGenerator(bytes)) {
      write(generator, new Field.Group(object));
      generator.writeRaw('\n');
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  public static void write(JsonGenerator generator, @Nullable Object value) throws IOException {
    if (value instanceof String text) {
      generator.writeString(text);
    } else if (value instanceof Long || value instanceof Integer) {
      generator.writeNumber(((Number) value).longValue());
    } else if (value instanceof BigDecimal number) {
      generator.writeNumber(number);
    } else if (value instanceof Boolean truth) {
      generator.writeBoolean(truth);
    } else if (value instanceof Field.Group object) {
      writeObject(generator, object.fields());
    } else if (value instanceof Field.Table table) {
      write(generator, table.rows().stream().map(Field.Group::new).toList());
    } else if (value instanceof List<?> items) {
      generator.writeStartArray();
      for (Object item : items) {
        write(generator, item);
      }
      generator.writeEndArray();
    } else {
      generator.writeString(Objects.toString(value, null));
    }
  }

  /** Only an id whose text has U+FFFD can be invalid UTF-8, so other ids skip the validation. */
  private static void writeObject(JsonGenerator generator, List<Field> fields) throws IOException {
    boolean mayNeedHex = false;
    generator.writeStartObject();
    for (Field field : fields) {
      generator.writeFieldName(field.name());
      if (field.value() instanceof PlayerId player) {
        String text = player.toString();
        mayNeedHex |= text.indexOf('\uFFFD') >= 0;
        generator.writeString(text);
      } else {
        write(generator, field.value());
      }
    }
    if (mayNeedHex) {
      for (Field added : Field.addPlayerHex(fields).stream().skip(fields.size()).toList()) {
        generator.writeFieldName(added.name());
        write(generator, added.value());
      }
    }
    generator.writeEndObject();
  }
}
