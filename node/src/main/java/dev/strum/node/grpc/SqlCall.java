package dev.strum.node.grpc;

import dev.strum.columns.UserException;
import dev.strum.node.door.Conversation;
import dev.strum.node.door.Sessions;
import dev.strum.proto.api.SqlRequest;
import dev.strum.proto.api.SqlResponse;
import java.util.ArrayDeque;
import java.util.Queue;

/** A session over gRPC. Scripts that are sent early wait their turn. */
final class SqlCall {
  private static final int MAX_WAITING_SCRIPTS = 1000;

  private final Call<SqlRequest, SqlResponse> call;
  private final Conversation conversation;
  private final Queue<SqlRequest.Script> waiting = new ArrayDeque<>();
  private long waitingBytes;
  private boolean running;
  private boolean heardLast;

  private SqlCall(Call<SqlRequest, SqlResponse> call, Sessions sessions) {
    this.call = call;
    conversation = sessions.open(call.rights, call.context, call::write);
  }

  static void serve(Call<SqlRequest, SqlResponse> call, Sessions sessions) {
    SqlCall sql = new SqlCall(call, sessions);
    call.listen(sql::onRequest, sql::onLast, sql::onEnd);
  }

  private void onRequest(SqlRequest request) {
    if (request.hasCancel()) {
      conversation.cancel();
      return;
    }
    if (!request.hasScript()) {
      throw new UserException(
          UserException.Category.BAD_OPTION, "a request must hold a script or a cancel");
    }
    // To stop reading instead would leave a cancel unheard.
    if (waiting.size() == MAX_WAITING_SCRIPTS || waitingBytes > Sessions.MAX_SCRIPT_BYTES) {
      throw new UserException(
          UserException.Category.LIMIT_EXCEEDED,
          "too many scripts are waiting; send the next once the one before is done");
    }
    waiting.add(request.getScript());
    waitingBytes += request.getScript().getSerializedSize();
    proceed();
  }

  private void onLast() {
    heardLast = true;
    proceed();
  }

  private void onEnd() {
    waiting.clear();
    conversation.close();
  }

  private void proceed() {
    if (running) {
      return;
    }
    SqlRequest.Script script = waiting.poll();
    if (script != null) {
      waitingBytes -= script.getSerializedSize();
      running = true;
      conversation.run(script).onComplete(done -> onDone(), call::fail);
    } else if (heardLast) {
      call.succeed();
    }
  }

  private void onDone() {
    running = false;
    proceed();
  }
}
