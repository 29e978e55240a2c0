package dev.strum.engine.stream;

import dev.strum.engine.plan.Table;

/** The columns of {@link Table#HIDDEN}, in its order. */
public enum Hidden {
  ARRIVED,
  TOPIC,
  LATE;

  /** Whether a column of a stream's schema is this one, or is computed from it. */
  @SuppressWarnings("EnumOrdinal") // The order is the contract.
  public boolean isReadBy(Table stream, int column) {
    return stream.definitions().get(column).references().get(stream.stored().size() + ordinal());
  }
}
