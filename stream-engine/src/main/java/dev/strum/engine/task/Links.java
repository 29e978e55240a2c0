package dev.strum.engine.task;

/** Makes the local ends of channels whose other ends are at other sites. */
public interface Links {
  /** For a query whose tasks are all at one site. */
  Links NONE =
      new Links() {
        @Override
        public Channel to(long site, Edge edge, Runnable wakeSender) {
          throw new IllegalStateException("no way to site " + site);
        }

        @Override
        public Channel from(Edge edge, Runnable wakeReceiver) {
          throw new IllegalStateException("no way from task " + edge.sender);
        }
      };

  /**
   * Names a channel, the same at both its ends.
   *
   * @param exchange its place among the receiving stage's exchanges, or {@link #ALIGNMENT}
   */
  record Edge(int sender, int receiver, int exchange) {
    /** The channel carries only a source's watermarks, for others to keep abreast of. */
    static final int ALIGNMENT = -1;
  }

  Channel to(long site, Edge edge, Runnable wakeSender);

  Channel from(Edge edge, Runnable wakeReceiver);
}
