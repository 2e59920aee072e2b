package dev.rostrum.bench;

import dev.rostrum.api.Clusters;
import dev.rostrum.api.Entry;
import dev.rostrum.api.GroupEntry;
import dev.rostrum.api.Operator;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Request;
import dev.rostrum.api.Screens;
import dev.rostrum.api.Standing;
import dev.rostrum.api.wire.Decimals;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.Handshake;
import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.SubmitFlags;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Rostrum's protocol, written by hand so that the load allocates nothing. */
final class BinaryDialect implements Dialect {
  private static final int SET = Operator.BY_CODE.indexOf(Operator.SET);

  private boolean readsLocally;

  @Override
  public void allowLocalReads() {
    readsLocally = true;
  }

  @Override
  public byte[] greeting() {
    return afterHandshake(
        out -> Frames.writeRequest(out, 0, new Clusters.ReadLocally(Duration.ofSeconds(1))));
  }

  @Override
  public byte[] welcome() {
    return afterHandshake(out -> Frames.end(out, Frames.begin(out, 0, Frames.STATUS_OK)));
  }

  private byte[] afterHandshake(Consumer<WireWriter> ofLocalReads) {
    WireWriter out = new WireWriter();
    out.writeRaw(Handshake.greeting(), 0, Handshake.BYTES);
    if (readsLocally) {
      ofLocalReads.accept(out);
    }
    return out.toByteArray();
  }

  @Override
  public void write(Traffic request, WireWriter out) {
    Operation operation = request.operation;
    int frame = Frames.begin(out, 0, opcode(operation).code());
    int board = request.population.boardOf(request.player);
    out.writeByte(Population.BOARD_PREFIX.length + Decimals.digits(board));
    out.writeRaw(Population.BOARD_PREFIX, 0, Population.BOARD_PREFIX.length);
    Decimals.write(board, out);
    switch (operation) {
      case SET, ADD -> {
        out.writeByte(operation == Operation.SET ? SET : SubmitFlags.BOARD_OPERATOR);
        writePlayer(request.population, request.player, out);
        out.writeLong(request.value);
      }
      case SCORE, RANK, STANDING, TIER -> writePlayer(request.population, request.player, out);
      case FRIENDS -> {
        out.writeInt(Traffic.FRIENDS);
        for (int i = 0; i < Traffic.FRIENDS; i++) {
          writePlayer(
              request.population, Traffic.friend(request.population, request.player, i), out);
        }
      }
      case TOP, PAGE -> {
        out.writeLong(request.value + 1);
        out.writeInt(operation.rows);
      }
      case AROUND -> {
        writePlayer(request.population, request.player, out);
        out.writeInt(operation.rows / 2);
        out.writeInt(operation.rows / 2);
      }
      case COMMAND -> {}
    }
    Frames.end(out, frame);
  }

  private static Opcode opcode(Operation operation) {
    return switch (operation) {
      case SET, ADD -> Opcode.SUBMIT;
      case SCORE -> Opcode.SCORE;
      case RANK -> Opcode.RANK;
      case TOP, PAGE -> Opcode.PAGE;
      case AROUND -> Opcode.AROUND;
      case STANDING -> Opcode.STANDING;
      case TIER -> Opcode.TIER_RANK;
      case FRIENDS -> Opcode.FRIENDS;
      case COMMAND -> throw new IllegalArgumentException("a Redis command needs RESP");
    };
  }

  private static void writePlayer(Population population, int player, WireWriter out) {
    if (population.ids() == Population.IdStyle.NUMBER) {
      out.writePlayer(population.number(player));
    } else {
      out.writeVarint(population.idLength(player) + 1L);
      population.writeId(player, out);
    }
  }

  @Override
  public int endOfReply(Operation operation, byte[] bytes, int from, int end) {
    if (end - from < Frames.HEADER_BYTES || end - from < Frames.length(bytes, from)) {
      return INCOMPLETE;
    }
    if (Frames.code(bytes, from) != Frames.STATUS_OK) {
      throw new IllegalStateException(
          new WireReader(bytes, from + Frames.HEADER_BYTES, end).readText());
    }
    return from + Frames.length(bytes, from);
  }

  @Override
  public Answer read(Operation operation, int player, long value, WireReader reply) {
    PlayerId anyone = PlayerId.of(0);
    if (operation == Operation.SCORE) {
      OptionalLong score = Frames.readReply(reply, new Request.Score("", anyone));
      return new Answer(operation, player, value, 0, score.stream().boxed().toList());
    } else if (operation == Operation.STANDING) {
      Standing standing = Frames.readReply(reply, new Screens.MyStanding("", anyone)).orElseThrow();
      long first = standing.entry().rank() - standing.scoreAbove().stream().count();
      return new Answer(
          operation,
          player,
          value,
          first,
          Stream.of(
                  standing.scoreAbove(),
                  OptionalLong.of(standing.entry().score()),
                  standing.scoreBelow())
              .flatMap(score -> score.stream().boxed())
              .toList());
    } else if (operation == Operation.TIER) {
      return new Answer(
          operation,
          player,
          value,
          Frames.readReply(reply, new Screens.TierRank("", anyone)).orElseThrow().rank(),
          List.of());
    } else if (operation == Operation.FRIENDS) {
      List<GroupEntry> friends = Frames.readReply(reply, new Screens.Friends("", List.of()));
      return new Answer(
          operation,
          player,
          value,
          friends.get(0).entry().rank(),
          friends.stream().map(friend -> friend.entry().score()).toList());
    }
    List<Entry> entries =
        operation == Operation.RANK
            ? Frames.readReply(reply, new Request.Rank("", anyone)).stream().toList()
            : Frames.readReply(reply, new Request.Page("", 1, 0));
    long rank = entries.isEmpty() ? 0 : entries.get(0).rank();
    return new Answer(operation, player, value, rank, entries.stream().map(Entry::score).toList());
  }
}
