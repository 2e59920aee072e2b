package dev.rostrum.engine;

import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.SystemRequests;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.BoardName;
import dev.rostrum.engine.board.Catalog;
import dev.rostrum.engine.board.Series;
import dev.rostrum.engine.period.ZoneRulesTable;
import dev.rostrum.engine.store.Player;

/** Runs the {@link SystemRequests}. Owned by the engine's thread. */
final class SystemCommands {
  private final State state;
  private final Catalog catalog;

  SystemCommands(State state) {
    this.state = state;
    this.catalog = state.catalog;
  }

  void configure(WireReader in) {
    long windowMillis = in.readLong();
    byte[] erasureKey = in.readRaw(SystemRequests.Configure.ERASURE_KEY_BYTES);
    in.requireEnd();
    if (windowMillis < 1 || windowMillis > Limits.MAX_IDEMPOTENCY_WINDOW.toMillis()) {
      throw ErrorCode.BAD_REQUEST.exception(
          "the idempotency window of %d ms is out of range", windowMillis);
    }
    catalog.format.upgrade(catalog.latestMillis());
    state.keys.setWindow(windowMillis, catalog.latestMillis());
    state.erasures.initializeKey(erasureKey);
  }

  void setZoneRules(WireReader in) {
    SystemRequests.SetZoneRules update = SystemRequests.SetZoneRules.read(in);
    in.requireEnd();
    ZoneRulesTable zones = catalog.timetable.zones;
    if (zones.update(update, catalog.latestMillis()) && zones.isUsed(update.zoneId())) {
      for (Board board : catalog.createdAfter(BoardName.EMPTY)) {
        Series series = board.series();
        if (series != null && board.settings.schedule().zone().getId().equals(update.zoneId())) {
          series.reloadZoneRules();
        }
      }
    }
  }

  void limitBoardTime(WireReader in, long clock) {
    Series series = PeriodCommands.readSeries(catalog, in);
    long maxMillis = in.readLong();
    in.requireEnd();
    series.settlement.limitTime(maxMillis, EpochNanos.toMillis(clock));
  }

  void locatePlayer(WireReader in) {
    Player player = new Player();
    player.read(in, false);
    in.requireEnd();
    catalog.locator.startSearch(player, false);
  }

  void acceptClock(WireReader in) {
    long nanos = in.readLong();
    in.requireEnd();
    state.clockAcceptedListener.accept(nanos);
  }
}
