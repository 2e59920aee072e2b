package dev.rostrum.engine.archive;

import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The erased players whom some archive may still hold, numbered from 0 in order. Owned by the
 * engine's thread.
 */
public final class ErasedIds {
  private final List<byte[]> ids = new ArrayList<>();
  private long first;

  ErasedIds() {}

  long total() {
    return first + ids.size();
  }

  byte[] get(long number) {
    return ids.get((int) (number - first));
  }

  long first() {
    return first;
  }

  void add(byte[] id) {
    ids.add(id);
  }

  void forgetBefore(long number) {
    ids.subList(0, (int) (number - first)).clear();
    first = number;
  }

  /**
   * Returns them as records, after a type: a number, and its id. The last has no id, and gives the
   * total.
   */
  public Iterator<byte[]> freeze(int type) {
    List<byte[]> frozen = List.copyOf(ids);
    long start = first;
    return IntStream.rangeClosed(0, frozen.size())
        .mapToObj(
            i -> {
              WireWriter out = new WireWriter();
              out.writeByte(type);
              out.writeLong(start + i);
              out.writeBytes(i < frozen.size() ? frozen.get(i) : new byte[0]);
              return out.toByteArray();
            })
        .iterator();
  }

  public void load(WireReader record) {
    first = record.readLong() - ids.size();
    byte[] id = record.readBytes();
    if (id.length > 0) {
      ids.add(id);
    }
  }
}
