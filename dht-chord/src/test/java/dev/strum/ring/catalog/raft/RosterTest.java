package dev.strum.ring.catalog.raft;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.ring.NodeId;
import dev.strum.ring.catalog.raft.Roster.Health;
import dev.strum.ring.catalog.raft.Roster.Seat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RosterTest {
  /** Node a leads. After a member, ? is silent, ! is dead, # is unusable and - is leaving. */
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "in place,                               a b c,    abc, nothing",
    "shares the work of leading,             a b c,    bca, PASS_LEAD b later",
    "passes no lead to a silent member,      a b? c,   bca, nothing",
    "grows at once,                          a,        bac, ADD b",
    "moves after a grace,                    a b c,    dab, ADD d later",
    "waits for a silent member,              a b c?,   abd, nothing",
    "adds before it removes the dead,        a b c!,   abd, ADD d",
    "keeps the dead if nobody else is there, a b c!,   ab,  nothing",
    "unseats an unusable copy,               a b c#,   ab,  REMOVE c",
    "replaces it if it can,                  a b c#,   abd, ADD d",
    "sheds the displaced,                    a b c d,  dab, REMOVE c",
    "sheds the silent before the displaced,  a b? c d, dab, REMOVE b",
    "never gives up its majority,            a b? c? d?, abc, nothing",
    "passes the lead before it goes,         a b c d,  bcd, PASS_LEAD d",
    "replaces a leaver,                      a b- c,   acd, ADD d",
    "shrinks when it cannot,                 a b- c,   ac,  REMOVE b",
    "sheds the dead before a leaver,         a b- c!,  a,   REMOVE c",
    "stays if all leave,                     a- b-,    '',  REMOVE b",
    "keeps the last copy,                    a-,       '',  nothing",
  })
  void takesTheRightStep(String claim, String members, String wanted, String expected) {
    List<Seat> seats = Stream.of(members.split(" ")).map(RosterTest::seat).toList();
    Roster roster =
        new Roster(0, new NodeId('a'), seats, wanted.chars().mapToObj(NodeId::new).toList());

    assertThat(roster.next().map(RosterTest::describe).orElse("nothing")).isEqualTo(expected);
  }

  private static Seat seat(String text) {
    Health health =
        switch (text.charAt(text.length() - 1)) {
          case '?' -> Health.SILENT;
          case '!' -> Health.DEAD;
          case '#' -> Health.UNUSABLE;
          default -> Health.ANSWERING;
        };
    return new Seat(new NodeId(text.charAt(0)), health, text.endsWith("-"));
  }

  private static String describe(Roster.Step step) {
    return step.action() + " " + (char) step.node().bits() + (step.urgent() ? "" : " later");
  }
}
