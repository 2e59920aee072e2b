package dev.rostrum.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ScoreModelTest {
  private final ScoreModel model =
      new ScoreModel(new Population(4, 4, Population.IdStyle.NUMBER, Population.ScoreStyle.TIED));

  @BeforeEach
  void fill() {
    model.add(0, 30);
    model.add(1, 20);
    model.add(2, 20);
    model.add(3, 10);
  }

  private boolean accepts(Operation operation, int player, long value, long rank, Long... scores) {
    try {
      model.check(List.of(new Answer(operation, player, value, rank, List.of(scores))));
      return true;
    } catch (IllegalStateException wrong) {
      return false;
    }
  }

  @Test
  void aRankMayBeAnyOfItsTieAndNoOther() {
    assertThat(LongStream.range(0, 6).filter(rank -> accepts(Operation.RANK, 1, 0, rank)))
        .containsExactly(2L, 3L);
  }

  @Test
  void wrongScoresAndShortPagesAreCaught() {
    assertThat(accepts(Operation.SCORE, 3, 0, 0, 10L)).isTrue();
    assertThat(accepts(Operation.SCORE, 3, 0, 0, 11L)).isFalse();
    assertThat(accepts(Operation.PAGE, 0, 2, 3, 20L, 10L)).isTrue();
    assertThat(accepts(Operation.PAGE, 0, 2, 3, 20L, 9L)).isFalse();
    assertThat(accepts(Operation.PAGE, 0, 2, 3, 20L)).isFalse();
  }
}
