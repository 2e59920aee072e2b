package dev.rostrum.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rostrum.api.Cycle;
import dev.rostrum.api.Entry;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Guards;
import dev.rostrum.api.Imports;
import dev.rostrum.api.PeriodInfo;
import dev.rostrum.api.Schedule;
import dev.rostrum.api.Ties;
import dev.rostrum.engine.period.Calendar;
import dev.rostrum.engine.period.Stretch;
import java.math.BigInteger;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The periods of one of the {@link Model}'s boards. It settles them at every write. */
final class ModelSeries {
  static final class Held {
    Stretch stretch;
    ModelBoard rows;
    boolean closedByHand;
    boolean importing;
    boolean carried;
    long seal;
    long releasedAt = Long.MIN_VALUE;
    String checksum = "";

    boolean exists() {
      return seal > 0 || closedByHand || importing || rows.all().findAny().isPresent();
    }
  }

  final Map<String, Held> periods = new TreeMap<>();

  private record ImportState(long rows, boolean ended) {}

  /** The last import of each id that applied any rows. */
  private final Map<Long, ImportState> imports = new HashMap<>();

  private Long lastAppliedId;

  /** The latest import. */
  Long importId;

  long importedRows;
  boolean importEnded;

  private final Model model;
  private final ModelBoard root;
  private final Schedule schedule;
  private final Calendar calendar;
  private long seals;
  private long maxMillis = Long.MAX_VALUE;
  private long resumedAt = Long.MIN_VALUE;

  ModelSeries(Model model, ModelBoard root) {
    this.model = model;
    this.root = root;
    this.schedule = root.settings.schedule();
    this.calendar = new Calendar(schedule);
  }

  long getNow() {
    return Math.min(model.latestWrite, maxMillis);
  }

  boolean isStalled() {
    return model.latestWrite > maxMillis;
  }

  void limitTime(long millis, long clockMillis) {
    resumedAt = isStalled() ? Math.max(model.latestWrite, clockMillis) : resumedAt;
    maxMillis = Math.max(millis, getNow());
    settle();
  }

  ModelBoard newRows() {
    ModelBoard rows = new ModelBoard(root.settings.withSchedule(Schedule.NONE));
    rows.bans = root.bans;
    return rows;
  }

  Held held(Stretch stretch) {
    return periods.computeIfAbsent(
        stretch.name(),
        name -> {
          Held held = new Held();
          held.stretch = stretch;
          held.rows = newRows();
          held.carried = stretch.end() <= getNow();
          return held;
        });
  }

  List<Stretch> at(long millis) {
    return IntStream.range(0, schedule.cycles().size())
        .mapToObj(cycle -> calendar.at(cycle, millis))
        .filter(Objects::nonNull)
        .toList();
  }

  boolean isOpen(Stretch stretch) {
    return getNow() < stretch.end() + schedule.grace().toMillis() && !held(stretch).closedByHand;
  }

  private boolean isTooOld(long since) {
    return !schedule.retention().isZero() && since + schedule.retention().toMillis() <= getNow();
  }

  boolean isGone(Stretch stretch) {
    return isTooOld(stretch.end()) && !held(stretch).exists();
  }

  /** The empty name stands for the longest cycle. */
  Stretch resolve(String name) {
    List<String> words = schedule.cycles().stream().map(Cycle::word).toList();
    int cycle = name.isEmpty() ? words.size() - 1 : words.indexOf(name.replace("previous-", ""));
    Stretch stretch =
        cycle < 0
            ? calendar.named(name)
            : name.startsWith("previous-")
                ? calendar.endedBy(cycle, getNow())
                : calendar.at(cycle, getNow());
    Model.refuseIf(stretch == null || isGone(stretch), ErrorCode.NO_SUCH_BOARD);
    return stretch;
  }

  ModelBoard rowsBefore(String name) {
    return Optional.ofNullable(calendar.before(resolve(name)))
        .map(stretch -> held(stretch).rows)
        .orElse(newRows());
  }

  List<Held> inOrder() {
    return periods.values().stream()
        .filter(Held::exists)
        .sorted(Comparator.comparing(held -> held.stretch, Stretch.BY_END))
        .toList();
  }

  List<ModelBoard> unsealed() {
    return inOrder().stream().filter(held -> held.seal == 0).map(held -> held.rows).toList();
  }

  void settle() {
    periods.values().removeIf(held -> !held.exists());
    for (Optional<Held> due = nextToCarry(); due.isPresent(); due = nextToCarry()) {
      carry(due.get());
    }
    inOrder().stream()
        .filter(
            held ->
                held.seal == 0 && !isOpen(held.stretch) && !held.importing && !schedule.review())
        .forEach(
            held -> {
              long closingTime = held.stretch.end() + schedule.grace().toMillis();
              boolean closedInGap =
                  closingTime > model.previousWrite
                      && model.latestWrite - 60_000 > model.previousWrite;
              if (!held.closedByHand) {
                held.releasedAt =
                    Math.max(
                        held.releasedAt,
                        Math.max(resumedAt, closedInGap ? model.latestWrite : closingTime));
              }
              seal(held);
            });
    periods
        .values()
        .removeIf(held -> held.seal > 0 && isTooOld(Math.max(held.stretch.end(), held.releasedAt)));
  }

  private Optional<Held> nextToCarry() {
    return inOrder().stream()
        .filter(held -> !held.carried && held.stretch.end() <= getNow())
        .findFirst();
  }

  private void carry(Held season) {
    Stretch next =
        season.carried || schedule.carryOver() == 0 ? null : calendar.nextSeason(season.stretch);
    season.carried = true;
    if (next == null || season.rows.all().findAny().isEmpty()) {
      return;
    }
    Held heir = held(next);
    heir.carried &= heir.exists();
    long end = Math.min(season.stretch.end(), getNow()) * 1_000_000;
    Guards guards = root.settings.guards();
    for (List<ModelBoard.Held> rows :
        List.of(
            season.rows.ranked,
            season.rows.hidden.values().stream().sorted(season.rows.order).toList())) {
      for (int i = 0; i < rows.size(); i++) {
        ModelBoard.Held row = rows.get(i);
        List<Long> scores =
            new ArrayList<>(
                row.scores().stream()
                    .map(
                        score ->
                            BigInteger.valueOf(score)
                                .multiply(BigInteger.valueOf(schedule.carryOver()))
                                .divide(BigInteger.valueOf(1_000_000))
                                .longValue())
                    .toList());
        scores.set(0, Math.max(guards.minScore(), Math.min(guards.maxScore(), scores.get(0))));
        long at = root.settings.ties() == Ties.LAST ? end - 1 - i : end - rows.size() + i;
        heir.rows.set(
            row.player(),
            new ModelBoard.Held(row.player(), scores, at, row.metadata()),
            model.isBanned(root, row.player()));
      }
    }
  }

  private void seal(Held held) {
    held.seal = ++seals;
    held.rows.hidden.clear();
    held.rows.sealed = true;
    MessageDigest lines = Sha256.newDigest();
    for (Entry entry : held.rows.page(0, Long.MAX_VALUE)) {
      lines.update((entry.rank() + "\t").getBytes(UTF_8));
      lines.update(entry.player().toBytes());
      lines.update(
          Stream.concat(Stream.of(entry.score()), entry.extraScores().stream())
              .map(score -> "\t" + score)
              .collect(Collectors.joining("", "", "\n"))
              .getBytes(UTF_8));
    }
    held.checksum = HexFormat.of().formatHex(lines.digest());
  }

  String close(String name) {
    Stretch stretch = resolve(name);
    Model.refuseIf(
        stretch.start() > getNow() || stretch.name().equals("total"), ErrorCode.BAD_REQUEST);
    Model.refuseIf(
        name.equals("season")
            && stretch.end() == Stretch.FOREVER
            && stretch.start() > getNow() - 3_600_000,
        ErrorCode.BOARD_CONFLICT);
    if (isOpen(stretch)) {
      Held held = held(stretch);
      held.closedByHand = true;
      held.releasedAt = getNow();
      if (stretch.end() == Stretch.FOREVER) {
        calendar.seasonEnds.add(getNow());
        held.stretch = calendar.named(stretch.name());
      }
      carry(held);
      settle();
    }
    return stretch.name();
  }

  String seal(String name) {
    Held held = held(resolve(name));
    Model.refuseIf(isOpen(held.stretch) || !held.exists(), ErrorCode.BAD_REQUEST);
    if (held.seal == 0) {
      held.releasedAt = getNow();
      seal(held);
      settle();
    }
    return held.stretch.name();
  }

  long beginImport(Imports.Begin request) {
    ImportState known = request.afresh() ? null : imports.get(request.id());
    if (known != null && known.ended()) {
      return known.rows();
    }
    boolean same = Objects.equals(importId, request.id());
    Model.refuseIf(
        !request.afresh() && importedRows > 0 && !same && !importEnded, ErrorCode.BOARD_CONFLICT);
    boolean followsUnfinished =
        importedRows == 0
            && !importEnded
            && lastAppliedId != null
            && !imports.get(lastAppliedId).ended();
    Model.refuseIf(
        !request.afresh() && !same && followsUnfinished && lastAppliedId != request.id(),
        ErrorCode.BOARD_CONFLICT);
    importId = request.id();
    importedRows = known == null ? 0 : known.rows();
    importEnded = false;
    recordImport();
    return importedRows;
  }

  void recordImport() {
    if (importedRows > 0) {
      lastAppliedId = importId;
      imports.put(importId, new ImportState(importedRows, importEnded));
    }
  }

  void forgetImportedRows() {
    imports.clear();
    importId = null;
    lastAppliedId = null;
    importedRows = 0;
    importEnded = false;
  }

  void requireImport(long id) {
    Model.refuseIf(!Objects.equals(importId, id), ErrorCode.BOARD_CONFLICT);
  }

  void endImport(long id) {
    if (!Objects.equals(importId, id) && imports.containsKey(id) && imports.get(id).ended()) {
      return;
    }
    requireImport(id);
    importEnded = true;
    recordImport();
    inOrder().stream()
        .filter(held -> held.importing && held.seal == 0 && !isOpen(held.stretch))
        .forEach(held -> held.releasedAt = getNow());
    periods.values().forEach(held -> held.importing = false);
    settle();
  }

  List<PeriodInfo> list() {
    return Stream.concat(inOrder().stream(), at(getNow()).stream().map(this::held))
        .distinct()
        .sorted(
            Comparator.<Held>comparingLong(held -> held.stretch.start())
                .thenComparing(held -> held.stretch, Stretch.BY_END))
        .map(
            held ->
                new PeriodInfo(
                    held.stretch.name(),
                    held.seal > 0
                        ? PeriodInfo.State.SEALED
                        : isOpen(held.stretch) ? PeriodInfo.State.OPEN : PeriodInfo.State.CLOSED,
                    instant(held.stretch.start()),
                    instant(held.stretch.end()),
                    held.rows.ranked.size(),
                    held.seal,
                    held.checksum))
        .toList();
  }

  private static Optional<Instant> instant(long millis) {
    return Optional.of(millis)
        .filter(time -> Math.abs(time) < Stretch.FOREVER)
        .map(Instant::ofEpochMilli);
  }
}
