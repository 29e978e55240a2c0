package dev.strum.ring.catalog;

/** An arc gave no answer in time. */
public final class CatalogException extends RuntimeException {
  private final boolean outcomeUnknown;

  public CatalogException(String message, boolean outcomeUnknown) {
    super(outcomeUnknown ? message + "; the request may or may not take effect" : message);
    this.outcomeUnknown = outcomeUnknown;
  }

  /** Whether the request may have taken effect, or may yet. If not, it never will. */
  public boolean outcomeUnknown() {
    return outcomeUnknown;
  }
}
