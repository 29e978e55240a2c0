package dev.strum.ring.catalog.history;

import dev.strum.ring.catalog.history.Operation.Read;
import dev.strum.ring.catalog.history.Operation.Write;
import dev.strum.ring.catalog.history.Operation.Written;
import java.util.Objects;
import java.util.Optional;

/**
 * The plain model of one key.
 *
 * @param revision {@link #UNSEEN} after a write whose answer was lost, until someone reads it
 * @param highest the highest revision seen so far, which every later one must exceed
 */
record Register(String value, long revision, long highest) {
  static final Register EMPTY = new Register(null, 0, 0);
  private static final long UNSEEN = -1;

  /** The state after an operation that takes effect now, if it can. */
  Optional<Register> after(Operation operation) {
    if (operation.answer() instanceof Read read) {
      return at(read.revision()).filter(same -> Objects.equals(value, read.value()));
    }
    Write write = (Write) operation.call();
    Written written = (Written) operation.answer();
    if (written != null && !written.applied()) {
      return at(written.revision()).filter(same -> same.admitting(write).isEmpty());
    }
    return admitting(write).flatMap(before -> before.write(write.value(), written));
  }

  private Optional<Register> admitting(Write write) {
    if (write.value() == null && value == null) {
      return Optional.empty();
    }
    return write.expectedRevision() == null ? Optional.of(this) : at(write.expectedRevision());
  }

  private Optional<Register> write(String newValue, Written written) {
    if (newValue == null) {
      return Optional.of(new Register(null, 0, highest));
    }
    Register unseen = new Register(newValue, UNSEEN, highest);
    return written == null ? Optional.of(unseen) : unseen.at(written.revision());
  }

  /** This state, if it can have that revision. */
  private Optional<Register> at(long seen) {
    if (revision == UNSEEN && seen > highest) {
      return Optional.of(new Register(value, seen, seen));
    }
    return revision == seen ? Optional.of(this) : Optional.empty();
  }
}
