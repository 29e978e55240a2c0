package dev.strum.engine.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.columns.UserException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a node refuses of the connectors 'print' and 'blackhole'. */
@Timeout(60)
class TrialTablesOnANodeTest {
  private static final String TABLE = "CREATE TABLE t (n INT) WITH ('connector' = '%s');";

  private final TestNode node = new TestNode();

  @AfterEach
  void stop() {
    node.close();
  }

  @Test
  void nothingIsPrintedOnTheNodesOwnOutput() {
    node.run(TABLE.formatted("blackhole") + "INSERT INTO t VALUES (1)");
    assertThatThrownBy(() -> node.run(TABLE.formatted("print") + "INSERT INTO t VALUES (1)"))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("table t: connector 'print' works only in strum run");
  }

  @ParameterizedTest
  @ValueSource(strings = {"print", "blackhole"})
  void noLastingQueryWritesToOne(String connector) {
    node.run("CREATE STREAM r (n INT)");
    assertThatThrownBy(() -> node.run(TABLE.formatted(connector) + "INSERT INTO t SELECT n FROM r"))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("connector '%s' cannot take a lasting query's result", connector);
    assertThat(node.run("SHOW QUERIES")).isEmpty();
  }
}
