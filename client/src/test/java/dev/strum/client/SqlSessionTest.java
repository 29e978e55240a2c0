package dev.strum.client;

import static dev.strum.client.ScriptedNode.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.strum.client.ScriptedNode.Heard;
import dev.strum.columns.Batch;
import dev.strum.columns.Schema;
import dev.strum.proto.api.Failure;
import dev.strum.proto.api.SqlRequest;
import dev.strum.proto.api.SqlResponse;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlSessionTest extends TwoNodes implements Results {
  private static final SqlResponse HEADER =
      SqlResponse.newBuilder()
          .setResult(SqlResponse.Result.newBuilder().addColumns(ScriptedNode.COLUMN))
          .build();

  private final SqlSession session = client.session();
  private final BlockingQueue<String> events = new LinkedBlockingQueue<>();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSelectCarriesOnFromItsCursorInASessionDeclaredAgain(boolean paused) throws Exception {
    declare("CREATE VIEW v", "SET s");
    Future<?> run = run("SELECT");
    var select = next(first.sql);
    select.answer(HEADER);
    select.answer(response(1, "after 1"));
    assertThat(List.of(next(events), next(events))).containsExactly("(n BIGINT)", "[1]");
    if (paused) {
      first.pause();
    } else {
      first.close();
    }

    assertThat(succeed(next(second.sql)).getText()).isEqualTo("CREATE VIEW v");
    assertThat(succeed(next(second.sql)).getText()).isEqualTo("SET s");
    var resumed = next(second.sql);
    resumed.answer(HEADER);
    resumed.answer(response(2, "after 2"));
    assertThat(succeed(resumed).getResumeFrom().toStringUtf8()).isEqualTo("after 1");
    run.get();
    assertThat(events).containsExactly("[2]", "end");
  }

  @Test
  void aStatementThatMayHaveTakenEffectIsNotRunAgain() throws Exception {
    Future<?> run = run("INSERT");
    next(first.sql);
    first.close();
    assertThatThrownBy(run::get)
        .hasCauseInstanceOf(StrumException.class)
        .hasMessageContaining("may have taken effect");

    Future<?> later = run("SHOW");
    assertThat(succeed(next(second.sql)).getText()).isEqualTo("SHOW");
    later.get();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCursorIsVoidAfterRowsWithoutOneOrTheEndOfItsStatement(boolean ended) throws Exception {
    Future<?> run = run("SELECT; INSERT");
    var select = next(first.sql);
    select.answer(HEADER);
    select.answer(response(1, "after 1"));
    select.answer(
        ended
            ? SqlResponse.newBuilder().setCounts(SqlResponse.Counts.newBuilder()).build()
            : response(2, "").toBuilder().clearCursor().build());
    assertThat(List.of(next(events), next(events), next(events))).endsWith(ended ? "end" : "[2]");
    first.close();
    assertThatThrownBy(run::get).hasMessageContaining("lost the node at " + first.address);
    assertThat(second.sql).isEmpty();
  }

  @Test
  void aScriptIsNotSentToANodeThatWasPausedMeanwhile() throws Exception {
    declare("CREATE VIEW stale");
    first.pause();
    Future<?> run = run("INSERT");
    var failure = Failure.newBuilder().setFault(Failure.Fault.USER).setMessage("no such stream");
    next(second.sql).answer(done(SqlResponse.Done.newBuilder().setFailure(failure)));
    assertThat(succeed(next(second.sql)).getText()).isEqualTo("INSERT");
    run.get();
    assertThat(events).singleElement().asString().endsWith("no longer holds: no such stream");
  }

  @Test
  void cancellingEndsTheScriptAndKeepsTheSession() throws Exception {
    Future<?> run = run("SELECT");
    var select = next(first.sql);
    session.cancel();
    assertThat(next(first.sql).request().hasCancel()).isTrue();
    select.answer(response(1, "in flight"));
    select.answer(done(SqlResponse.Done.newBuilder().setCancelled(true)));
    assertThatThrownBy(run::get).hasCauseInstanceOf(CancellationException.class);

    Future<?> later = run("SHOW");
    var show = next(first.sql);
    assertThat(show.call()).isSameAs(select.call());
    succeed(show);
    later.get();
    assertThat(events).isEmpty();
  }

  @Test
  void closingTheClientEndsTheScript() throws Exception {
    Future<?> run = run("SELECT");
    next(first.sql);
    client.close();
    assertThatThrownBy(run::get).hasRootCauseMessage("the client is closed");
  }

  @Test
  void aSlowReaderHoldsTheNodeBackAndDoesNotLoseIt() throws Exception {
    CompletableFuture<Void> reading = new CompletableFuture<>();
    Future<?> run = caller.submit(() -> session.run("SELECT", rows -> reading.join()));
    var select = next(first.sql);
    SqlResponse.Builder large = response(0, "cursor").toBuilder();
    large.getRowsBuilder().setBatch(Wire.encode(batch(new Random(1).longs(1 << 15).toArray())));
    for (int i = 0; i < 100; i++) {
      select.answer(large.build());
    }
    var last = select.answer(done(SqlResponse.Done.newBuilder()));
    assertThatThrownBy(() -> last.await(2500, TimeUnit.MILLISECONDS))
        .isInstanceOf(TimeoutException.class);
    reading.complete(null);
    run.get();
    assertThat(second.sql).isEmpty();
  }

  @Override
  public void begin(Schema columns) {
    events.add(columns.toString());
  }

  @Override
  public void rows(Batch rows) {
    events.add(Arrays.toString(rows.longs(0)));
  }

  @Override
  public void end() {
    events.add("end");
  }

  @Override
  public void notice(String text) {
    events.add(text);
  }

  private Future<?> run(String sql) {
    return caller.submit(() -> session.run(sql, this));
  }

  private void declare(String... statements) throws Exception {
    Future<?> run = run(String.join(";", statements));
    next(first.sql)
        .answer(done(SqlResponse.Done.newBuilder().addAllDeclarations(List.of(statements))));
    run.get();
  }

  private static SqlRequest.Script succeed(Heard<SqlRequest, SqlResponse> heard) {
    heard.answer(done(SqlResponse.Done.newBuilder()));
    return heard.request().getScript();
  }

  private static SqlResponse done(SqlResponse.Done.Builder done) {
    return SqlResponse.newBuilder().setDone(done).build();
  }

  private static SqlResponse response(long value, String cursor) {
    return SqlResponse.newBuilder()
        .setRows(SqlResponse.Rows.newBuilder().setBatch(Wire.encode(batch(value))))
        .setCursor(ByteString.copyFromUtf8(cursor))
        .build();
  }
}
