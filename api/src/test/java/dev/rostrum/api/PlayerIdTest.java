package dev.rostrum.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlayerIdTest {
  @Test
  void aNumberIsItsDecimalText() {
    for (long number : new long[] {0, 1001, -7, Long.MAX_VALUE, Long.MIN_VALUE}) {
      assertThat(PlayerId.of(number)).isEqualTo(PlayerId.of(Long.toString(number)));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"01001", "+1001", "1001 ", "１００１", "18446744073709552617"})
  void otherSpellingsAreOtherPlayersAndKeepTheirText(String text) {
    assertThat(PlayerId.of(text)).isNotEqualTo(PlayerId.of(1001)).hasToString(text);
  }

  @Test
  void refusesIdsThatAreEmptyTooLongOrNotUnicode() {
    assertThat(PlayerId.of("é".repeat(128)).toBytes()).hasSize(Limits.MAX_PLAYER_BYTES);
    assertThatThrownBy(() -> PlayerId.of("é".repeat(128) + "x")).hasMessageContaining("257");
    assertThatThrownBy(() -> PlayerId.of("")).hasMessageContaining("empty");
    assertThatThrownBy(() -> PlayerId.of("a\uD800")).hasMessageContaining("Unicode");
  }
}
