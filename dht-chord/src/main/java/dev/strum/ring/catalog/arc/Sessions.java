package dev.strum.ring.catalog.arc;

import dev.strum.proto.ArcAnswer.Written;
import dev.strum.proto.ArcRecord;
import dev.strum.proto.ArcRequest.Write;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * The outcomes that clients may still be waiting for, so that a write sent twice takes effect once
 * (Ongaro, <i>Consensus: Bridging Theory and Practice</i>, 6.3).
 */
final class Sessions {
  /** A node has one session a start, and retries for seconds, so this is far more than are live. */
  private static final int MAX_SESSIONS = 4096;

  private static final class Session {
    final NavigableMap<Long, Written> outcomes = new TreeMap<>();
    long settledBelow;
  }

  /** The longest idle first. */
  private final Map<Long, Session> sessions = new LinkedHashMap<>(16, 0.75f, true);

  Written once(Write write, Function<Write, Written> apply) {
    Session session = session(write.getSession());
    session.settledBelow = Math.max(session.settledBelow, write.getSettledBelow());
    session.outcomes.headMap(session.settledBelow).clear();
    if (write.getSequence() < session.settledBelow) {
      // A straggler, whose answer nobody reads.
      return Written.getDefaultInstance();
    }
    return session.outcomes.computeIfAbsent(write.getSequence(), first -> apply.apply(write));
  }

  void saveTo(List<ArcRecord> records) {
    sessions.forEach(
        (id, session) -> {
          var saved = ArcRecord.Session.newBuilder().setId(id).putAllOutcomes(session.outcomes);
          saved.setSettledBelow(session.settledBelow);
          records.add(ArcRecord.newBuilder().setSession(saved).build());
        });
  }

  void restore(ArcRecord.Session saved) {
    Session session = session(saved.getId());
    session.settledBelow = saved.getSettledBelow();
    session.outcomes.putAll(saved.getOutcomesMap());
  }

  private Session session(long id) {
    Session session = sessions.computeIfAbsent(id, first -> new Session());
    if (sessions.size() > MAX_SESSIONS) {
      sessions.remove(sessions.keySet().iterator().next());
    }
    return session;
  }
}
