package dev.rostrum.api;

import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The requests about a player that go beyond one score. {@link Leaderboards} describes them. */
public final class PlayerRequests {
  private PlayerRequests() {}

  public record SubmitAll(List<BoardSubmission> parts, boolean withRanks)
      implements Request<List<SubmitResult>> {
    public SubmitAll {
      parts = List.copyOf(parts);
    }

    @Override
    public Opcode opcode() {
      return Opcode.SUBMIT_ALL;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeInt(parts.size());
      parts.forEach(part -> out.writeText(part.board()));
      parts.forEach(part -> part.submission().write(out, withRanks));
    }

    @Override
    public List<SubmitResult> readResult(WireReader in) {
      return in.readList(parts.size(), () -> SubmitResult.read(in, withRanks));
    }
  }

  public record SetMetadata(String board, PlayerId player, String metadata)
      implements Request<Boolean> {
    public SetMetadata {
      Limits.checkMetadata(metadata);
    }

    @Override
    public Opcode opcode() {
      return Opcode.SET_METADATA;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      player.write(out);
      out.writeText(metadata);
    }

    @Override
    public Boolean readResult(WireReader in) {
      return in.readBoolean();
    }
  }

  /** A board of null stands for all of them. */
  public record SetBan(@Nullable String board, PlayerId player, boolean banned)
      implements Request<Boolean> {
    @Override
    public Opcode opcode() {
      return Opcode.SET_BAN;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeBoolean(board != null);
      if (board != null) {
        out.writeText(board);
      }
      player.write(out);
      out.writeBoolean(banned);
    }

    @Override
    public Boolean readResult(WireReader in) {
      return in.readBoolean();
    }
  }

  /** A board of null stands for the bans from all of them. */
  public record ListBans(@Nullable String board, long from, int limit)
      implements Request<List<Ban>> {
    @Override
    public Opcode opcode() {
      return Opcode.LIST_BANS;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeBoolean(board != null);
      if (board != null) {
        out.writeText(board);
      }
      out.writeLong(from);
      out.writeInt(limit);
    }

    @Override
    public List<Ban> readResult(WireReader in) {
      return Entry.readPage(in).stream()
          .map(entry -> new Ban(entry.player(), entry.reachedAt()))
          .toList();
    }
  }

  public record Show(PlayerId player) implements Request<PlayerData> {
    @Override
    public Opcode opcode() {
      return Opcode.SHOW_PLAYER;
    }

    @Override
    public void writeBody(WireWriter out) {
      player.write(out);
    }

    @Override
    public PlayerData readResult(WireReader in) {
      return new PlayerData(
          in.readBoolean(),
          in.readList(
              in.readInt(),
              () ->
                  new PlayerData.OnBoard(
                      in.readText(),
                      in.readBoolean(),
                      in.readOptional(() -> Entry.read(in, in.readLong(), player)))));
    }
  }

  public record Erase(PlayerId player) implements Request<Long> {
    @Override
    public Opcode opcode() {
      return Opcode.ERASE;
    }

    @Override
    public void writeBody(WireWriter out) {
      player.write(out);
    }

    @Override
    public Long readResult(WireReader in) {
      return in.readLong();
    }
  }
}
