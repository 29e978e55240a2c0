package dev.strum.node.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShellParserTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SELECT 1;                     | SQL
          SELECT 1; -- it's done        | SQL
          SELECT 'it''s', `a;`, '\\';   | SQL
          SELECT 1; SELECT 2            | UNFINISHED
          SELECT 1 -- ;                 | UNFINISHED
          SELECT ';                     | UNFINISHED
          SELECT 1; 'a'                 | UNFINISHED
          SELECT 1; /*/ ;               | UNFINISHED
          /* ; */ -- ;                  | NOTHING
          Quit;                         | QUIT
          """)
  void anEntryIsWholeAtASemicolonOutsideQuotesAndComments(String entry, ShellParser.Kind kind) {
    assertThat(ShellParser.kindOf(entry)).isEqualTo(kind);
  }
}
