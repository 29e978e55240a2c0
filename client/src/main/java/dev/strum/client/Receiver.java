package dev.strum.client;

import java.util.function.Consumer;

/**
 * Takes the answers of a call whose sender does not wait for them, on a thread of its own, and has
 * the call made again on another node when its own is lost.
 *
 * @param connect makes the call, and sends again what has no answer
 * @param onLoss leaves the lost call, or throws if no other is wanted
 * @param onAnswer hears the answer to the oldest request that had none
 * @param onFailure hears, last of all, why the thread ends
 * @param <A> an answer
 */
record Receiver<A>(
    Outage outage,
    Outage.Attempt<Call<?, A>> connect,
    Runnable onLoss,
    Consumer<A> onAnswer,
    Consumer<RuntimeException> onFailure) {

  /** Returns once the first call is made. */
  void start(String threadName) {
    Call<?, A> first = outage.retry(connect);
    Waits.inBackground(threadName, () -> receiveAll(first));
  }

  private void receiveAll(Call<?, A> first) {
    Call<?, A> current = first;
    try {
      while (true) {
        try {
          onAnswer.accept(current.receive());
          outage.end();
        } catch (NodeLost lost) {
          onLoss.run();
          outage.note(lost);
          current = outage.retry(connect);
        }
      }
    } catch (RuntimeException failed) {
      current.close();
      onFailure.accept(failed);
    }
  }
}
