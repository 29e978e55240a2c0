package dev.strum.log.placement;

/** How a node seems from here. The passing states keep a pause or a restart from moving data. */
public enum Health {
  /** It answers, but has not for long. */
  FRESH,
  SETTLED,
  /** It does not answer, and may well come back. */
  SILENT,
  DEAD;

  public boolean isUp() {
    return this == FRESH || this == SETTLED;
  }
}
