package dev.strum.engine.session;

/** What is left of a statement once it has taken its place in the script. Any thread may run it. */
interface Work {
  Work NONE = listener -> {};

  void run(Session.Listener listener);
}
