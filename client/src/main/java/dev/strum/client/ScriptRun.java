package dev.strum.client;

import com.google.protobuf.ByteString;
import dev.strum.columns.Batch;
import dev.strum.columns.Schema;
import dev.strum.proto.api.SqlRequest;
import dev.strum.proto.api.SqlResponse;
import org.jspecify.annotations.Nullable;

/** How far a script has come. Its listener hears one run, however many nodes take part. */
final class ScriptRun {
  private final Script script;
  private final Results results;
  private @Nullable ByteString cursor;

  /** The columns of the result that is under way, if one is. */
  private @Nullable Schema columns;

  private boolean sent;
  private boolean awaitsRepeatedHeader;

  ScriptRun(Script script, Results results) {
    this.script = script;
    this.results = results;
  }

  /** Whether another node could carry on, with no statement run twice and no row given twice. */
  boolean canMove() {
    return !sent || cursor != null;
  }

  /** What starts the script, or carries it on. From here it may have taken effect. */
  SqlRequest request() {
    SqlRequest.Script.Builder request =
        SqlRequest.Script.newBuilder()
            .setText(script.text())
            .setOrigin(script.origin())
            .setSnapshot(script.snapshot())
            .setEncoding(SqlRequest.Script.Encoding.BATCHES);
    if (cursor != null) {
      request.setResumeFrom(cursor);
    }
    sent = true;
    awaitsRepeatedHeader = columns != null;
    return SqlRequest.newBuilder().setScript(request).build();
  }

  void hear(SqlResponse response) {
    switch (response.getResponseCase()) {
      case RESULT -> begin(Wire.schema(response.getResult().getColumnsList()));
      case ROWS -> give(Wire.decode(response.getRows().getBatch()));
      case PLAN -> {
        endStatement();
        results.explain(response.getPlan());
      }
      case COUNTS -> {
        endStatement();
        SqlResponse.Counts counts = response.getCounts();
        results.finished(
            new Results.Counts(
                counts.getRowsRead(),
                counts.getRowsPassedOver(),
                counts.getRowsLate(),
                counts.getRowsWritten()));
      }
      case NOTICE -> results.notice(response.getNotice());
      default -> {}
    }
    if (response.hasCursor()) {
      cursor = response.getCursor();
    }
  }

  /** The next statement may be under way already, so the last one's cursor is of no more use. */
  void endStatement() {
    cursor = null;
    awaitsRepeatedHeader = false;
    if (columns != null) {
      columns = null;
      results.end();
    }
  }

  StrumException cannotMove(NodeLost lost) {
    return new StrumException(
        "lost the node at %s. %s"
            .formatted(
                lost.getMessage(),
                columns == null
                    ? "Some or all of the SQL may have taken effect, so it was not run again"
                    : "This query cannot carry on at another node, so its result is incomplete"));
  }

  private void begin(Schema announced) {
    if (!awaitsRepeatedHeader) {
      endStatement();
      columns = announced;
      results.begin(announced);
    } else if (!announced.equals(columns)) {
      throw new StrumException(
          "the query lost its node, and cannot carry on at another: its columns were %s, and would now be %s"
              .formatted(columns, announced));
    }
    awaitsRepeatedHeader = false;
  }

  private void give(Batch rows) {
    if (!rows.isEmpty()) {
      cursor = null;
      results.rows(rows);
    }
  }
}
